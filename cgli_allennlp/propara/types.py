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
    NONE = "NONE"
    CREATE = "CREATE"
    MOVE = "MOVE"
    DESTROY = "DESTROY"

    @classmethod
    def between(cls, before: str, after: str) -> "Action":
        if before == after:
            return cls.NONE
        if before == ABSENT:
            return cls.CREATE
        return cls.DESTROY if after == ABSENT else cls.MOVE


@dataclass(frozen=True)
class Change:
    """One step of one entity: a row of the leaderboard's files."""

    action: Action
    before: str
    after: str

    def is_valid(self) -> bool:
        """The official rule. A move may end where it began."""
        if self.action == Action.MOVE:
            return ABSENT not in (self.before, self.after)
        return self.action == Action.between(self.before, self.after)


@dataclass(frozen=True)
class Entity:
    name: str
    # One per step, or none if the entity is unlabelled.
    changes: tuple[Change, ...] = ()
    # Predictions alone have these: a span per state, and a probability per step.
    spans: tuple[Span | None, ...] = ()
    confidence: tuple[float, ...] = ()

    @classmethod
    def from_states(cls, name: str, states: tuple[str, ...]) -> "Entity":
        return cls(name, tuple(Change(Action.between(*pair), *pair) for pair in pairwise(states)))

    @property
    def states(self) -> tuple[str, ...]:
        return (self.changes[0].before, *(change.after for change in self.changes)) if self.changes else ()

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(change.action for change in self.changes)


@dataclass(frozen=True)
class Paragraph(Input):
    id: Identifier
    # Empty for a leaderboard file, which has no text.
    sentences: tuple[str, ...]
    # Names can repeat, so entities are known by their index.
    entities: tuple[Entity, ...]
    prompt: str = ""

    @property
    def is_labelled(self) -> bool:
        return all(entity.changes for entity in self.entities)

    @property
    def label(self) -> str:
        return label_for("paragraph", self.id)

    @property
    def characters(self) -> int:
        return sum(map(len, self.sentences))

    @property
    def passage(self) -> Passage:
        return Passage(self.sentences, tuple(entity.name for entity in self.entities), self.prompt)
