"""Paragraphs and their grids. Gold and predictions are the same type."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from cgli_allennlp.io.records import Identifier, Input, label_for
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span

ABSENT = "-"
UNKNOWN = "?"


class Action(StrEnum):
    """Says what one step does to an entity."""

    NONE = "NONE"
    CREATE = "CREATE"
    MOVE = "MOVE"
    DESTROY = "DESTROY"

    @classmethod
    def _missing_(cls, value: object) -> "Action | None":
        return cls.__members__.get(str(value).strip().upper())

    @classmethod
    def between(cls, before: str, after: str) -> "Action":
        """Returns the action that leads from the state `before` to the state `after`."""
        if before == after:
            return cls.NONE
        if before == ABSENT:
            return cls.CREATE
        return cls.DESTROY if after == ABSENT else cls.MOVE


@dataclass(frozen=True)
class Change:
    """Holds what one step does to one entity, which is a row of the leaderboard's files.

    # Parameters

    action : What the step does.
    before, after : The entity's states. A state is a place, "?" for an unknown place, or "-" if the entity
        does not exist.
    """

    action: Action
    before: str
    after: str

    def is_valid(self) -> bool:
        """Says whether the action fits the states, by the official rule. A move may end where it began."""
        if self.action == Action.MOVE:
            return ABSENT not in (self.before, self.after)
        return self.action == Action.between(self.before, self.after)


@dataclass(frozen=True)
class Entity:
    """Holds a thing that takes part in a process, with what happens to it.

    # Parameters

    name : Its name. Semicolons separate its aliases, as in "water; rain".
    changes : A change for each sentence, or none if the entity is unlabelled.
    spans : In a prediction, the words from which each state's place was read, or None for no words.
    confidence : In a prediction, the probability of each change.
    """

    name: str
    changes: tuple[Change, ...] = ()
    spans: tuple[Span | None, ...] = ()
    confidence: tuple[float, ...] = ()

    @classmethod
    def from_states(cls, name: str, states: tuple[str, ...]) -> "Entity":
        """Returns the entity with this `name` and these `states`: the first, and one after each step."""
        return cls(name, tuple(Change(Action.between(*pair), *pair) for pair in pairwise(states)))

    @property
    def states(self) -> tuple[str, ...]:
        """Returns the state before the first sentence and after each one, or none if it is unlabelled."""
        return (self.changes[0].before, *(change.after for change in self.changes)) if self.changes else ()

    @property
    def actions(self) -> tuple[Action, ...]:
        """Returns what each sentence does to the entity."""
        return tuple(change.action for change in self.changes)


@dataclass(frozen=True)
class Paragraph(Input):
    """Holds the description of one process, with its entities.

    # Parameters

    id : What pairs a prediction with its gold. No model sees it.
    sentences : One sentence for each step. A leaderboard file has no text, and gives none.
    entities : The things to track. Names can repeat, so an entity is known by its index.
    prompt : The question or the title that the paragraph answers.
    """

    id: Identifier
    sentences: tuple[str, ...]
    entities: tuple[Entity, ...]
    prompt: str = ""

    @property
    def is_labelled(self) -> bool:
        """Says whether every entity has its changes."""
        return all(entity.changes for entity in self.entities)

    @property
    def label(self) -> str:
        """Returns what messages call this paragraph."""
        return label_for("paragraph", self.id)

    @property
    def characters(self) -> int:
        """Returns the length of all the sentences."""
        return sum(map(len, self.sentences))

    @property
    def passage(self) -> Passage:
        """Returns the part that a model may see, which has no id and no label."""
        return Passage(self.sentences, tuple(entity.name for entity in self.entities), self.prompt)
