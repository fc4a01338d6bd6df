"""Stories and their physical states. Gold and predictions are the same type."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Identifier, Input, label_for
from cgli_allennlp.text.conflicts import Conflict, Reason
from cgli_allennlp.text.conflicts import Contradiction as Contradiction
from cgli_allennlp.text.passage import Passage, SentenceError
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, State


@dataclass(frozen=True)
class Entity:
    """Holds a person or a thing in a story, with its physical states.

    A state has a number for each attribute, which is the value's position from 1, or 0 if it is unknown.

    # Parameters

    name : Its name.
    preconditions : The state that each sentence needs it to be in. An unlabelled entity has none.
    effects : The state that each sentence leaves it in. An unlabelled entity has none.
    """

    name: str
    preconditions: tuple[State, ...] = ()
    effects: tuple[State, ...] = ()


@dataclass(frozen=True)
class Story:
    """Holds a story and its entities. Only a prediction has the members from `plausibility` on.

    # Parameters

    sentences : Its sentences. A prediction that gives only what the scorer needs has none.
    entities : The people and things whose states are tracked.
    plausibility : The probability that the story could happen.
    conflict : The indices of the two sentences that are likeliest to contradict each other.
    reason : Why they do, if the entities' states show that.
    conflict_confidence : The probability of `conflict`.
    reason_confidence : The probability of `reason`, given that conflict.
    """

    sentences: tuple[str, ...]
    entities: tuple[Entity, ...]
    plausibility: float | None = None
    conflict: Conflict | None = None
    reason: Reason | None = None
    conflict_confidence: float | None = None
    reason_confidence: float | None = None

    @property
    def passage(self) -> Passage:
        """Returns the part that a model may see, which has no label."""
        return Passage(self.sentences, tuple(entity.name for entity in self.entities))

    @property
    def has_states(self) -> bool:
        """Says whether there are entities, and each has its states."""
        return bool(self.entities) and all(entity.effects for entity in self.entities)


class StorySentenceError(SentenceError):
    """Repeats `error`, and says that its sentence is in the story at `story` among those given."""

    def __init__(self, story: int, count: int, error: SentenceError) -> None:
        super().__init__(error.index, count, error.complaint)
        self.story = story


class Verdict(NamedTuple):
    """Holds what the labels say of one story."""

    is_plausible: bool
    conflict: Conflict | None


@dataclass(frozen=True)
class Example(Input):
    """Holds two stories, of which one is plausible, or one story alone.

    # Parameters

    id : What pairs a prediction with its gold. No model sees it.
    stories : The one or two stories.
    plausible_story : The index of the plausible story, or None if that is not known.
    conflict : The indices of the two sentences that contradict each other in the other story.
    split : The part of an official file that it came from.
    attributes : What the numbers in its states stand for. By default these are TRIP's 20.
    """

    id: Identifier
    stories: tuple[Story, ...]
    plausible_story: int | None = None
    conflict: Conflict | None = None
    split: str | None = None
    attributes: Attributes = field(default=ATTRIBUTES, repr=False)

    @property
    def label(self) -> str:
        """Returns what messages call this example."""
        return label_for("example", self.id)

    @property
    def characters(self) -> int:
        """Returns the length of all the stories' sentences."""
        return sum(len(sentence) for story in self.stories for sentence in story.sentences)

    @property
    def is_labelled_pair(self) -> bool:
        """Says whether there are two stories, and the plausible one is known."""
        return len(self.stories) == 2 and self.plausible_story is not None

    @property
    def verdicts(self) -> list[Verdict]:
        """Returns a verdict for each story of a labelled pair, and none otherwise."""
        plausible, implausible = Verdict(True, None), Verdict(False, self.conflict)
        return [
            plausible if index == self.plausible_story else implausible
            for index in (0, 1)
            if self.is_labelled_pair
        ]

    @property
    def base_story(self) -> tuple[str, ...]:
        """Returns the plausible story's sentences, which all its variants share."""
        return self.stories[self.plausible_story or 0].sentences

    def to_json(self) -> JsonObject:
        """Returns the input for `allennlp evaluate`, whose prediction beside it names the attributes."""
        return {key: value for key, value in super().to_json().items() if key != "attributes"}
