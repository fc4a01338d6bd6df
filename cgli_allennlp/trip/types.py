"""Stories and their physical states. Gold and predictions are the same type."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Identifier, Input, label_for
from cgli_allennlp.text.passage import Passage, SentenceError
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, State

# The indices of an earlier sentence and a later one.
Conflict = tuple[int, int]


@dataclass(frozen=True)
class Entity:
    name: str
    # One of each per sentence, or none if the entity is unlabelled.
    preconditions: tuple[State, ...] = ()
    effects: tuple[State, ...] = ()


@dataclass(frozen=True)
class Reason:
    """The earlier sentence leaves an entity in one state, and the later one needs it in another."""

    entity: int
    attribute: str
    effect: str
    precondition: str

    @property
    def is_gone(self) -> bool:
        """Says whether the earlier sentence does away with the entity."""
        return self.effect in ("nonexistent", "disappears")


@dataclass(frozen=True)
class Story:
    # Empty for predictions that give only what the scorer needs.
    sentences: tuple[str, ...]
    entities: tuple[Entity, ...]
    # Predictions alone have these.
    plausibility: float | None = None
    conflict: Conflict | None = None
    reason: Reason | None = None
    # The probability of `conflict`, and of `reason` given that conflict.
    conflict_confidence: float | None = None
    reason_confidence: float | None = None

    @property
    def passage(self) -> Passage:
        return Passage(self.sentences, tuple(entity.name for entity in self.entities))

    @property
    def has_states(self) -> bool:
        return bool(self.entities) and all(entity.effects for entity in self.entities)


class StorySentenceError(SentenceError):
    """Repeats `error`, and says that its sentence is in the story at `story` among those given."""

    def __init__(self, story: int, count: int, error: SentenceError) -> None:
        super().__init__(error.index, count, error.complaint)
        self.story = story


class Verdict(NamedTuple):
    """What is known of one story."""

    is_plausible: bool
    conflict: Conflict | None


@dataclass(frozen=True)
class Example(Input):
    """Two stories, of which one is plausible, or one story alone."""

    id: Identifier
    stories: tuple[Story, ...]
    plausible_story: int | None = None
    # In the other story.
    conflict: Conflict | None = None
    # Which part of an official file it came from.
    split: str | None = None
    # What the numbers in its states stand for.
    attributes: Attributes = field(default=ATTRIBUTES, repr=False)

    @property
    def label(self) -> str:
        return label_for("example", self.id)

    @property
    def characters(self) -> int:
        return sum(len(sentence) for story in self.stories for sentence in story.sentences)

    @property
    def is_labelled_pair(self) -> bool:
        return len(self.stories) == 2 and self.plausible_story is not None

    @property
    def verdicts(self) -> list[Verdict]:
        """One for each story of a labelled pair, and none otherwise."""
        plausible, implausible = Verdict(True, None), Verdict(False, self.conflict)
        return [
            plausible if index == self.plausible_story else implausible
            for index in (0, 1)
            if self.is_labelled_pair
        ]

    @property
    def base_story(self) -> tuple[str, ...]:
        """The plausible story's text, which all its variants share."""
        return self.stories[self.plausible_story or 0].sentences

    def to_json(self) -> JsonObject:
        """Returns the input for `allennlp evaluate`, whose prediction beside it names the attributes."""
        return {key: value for key, value in super().to_json().items() if key != "attributes"}


@dataclass(frozen=True)
class Contradiction:
    """A conflict that is worth a writer's attention."""

    sentences: Conflict
    reason: Reason
    confidence: float
