"""Instructions and their flow graphs. Gold and predictions are the same type."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from cgli_allennlp.io.records import Identifier, Input, label_for
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.spelling import standard

UNKNOWN = "?"
DISCARDED = "-"


def overlap(first: Span, second: Span) -> bool:
    """Says whether two spans share a character."""
    return first.sentence == second.sentence and first.start < second.end and second.start < first.end


class ActionKind(StrEnum):
    """Says what an action does to the things that it takes."""

    CHANGE = "change"
    MOVE = "move"
    COMBINE = "combine"
    SEPARATE = "separate"
    DISCARD = "discard"


class MentionKind(StrEnum):
    """Says how the thing that a mention names comes to its action."""

    # A material or part that the action brings in.
    NEW = "new"
    # A material or part that an earlier action has handled.
    KNOWN = "known"
    # Other words for what earlier actions have made, such as "the batter".
    RESULT = "result"
    # What the action itself makes.
    PRODUCT = "product"
    # A tool or a container.
    EQUIPMENT = "equipment"


class Genre(StrEnum):
    RECIPE = "recipe"
    HOW_TO = "how_to"
    PROTOCOL = "protocol"


class Label(StrEnum):
    """Names a part of a graph that labels may lack, and that a converter then only guesses."""

    PLACES = "places"
    DIVISIONS = "divisions"
    FILLERS = "fillers"
    # Which words around a verb or a mention belong to it, as "in" does to "Stir in".
    EXTENTS = "extents"
    # The verbs that it passes over, and so the links that run through them.
    SOME_VERBS = "some verbs"


@dataclass(frozen=True)
class Instructions:
    """Holds the text that a model may see, which has no id and no label."""

    sentences: tuple[str, ...]
    supplies: tuple[str, ...] = ()
    title: str = ""
    # Where a file holds several procedures, the number of each sentence's. No link joins two of them.
    sections: tuple[int, ...] = ()

    def section(self, span: Span) -> int:
        """Returns the number of the procedure that `span` is in."""
        return self.sections[span.sentence] if self.sections else 0

    def text(self, span: Span) -> str:
        """Returns the words of `span` in NFC, on one line, and without Markdown's emphasis."""
        words = standard(self.sentences[span.sentence][span.start : span.end])
        return " ".join(words.replace("*", "").split()) or words


@dataclass(frozen=True)
class Action:
    """Describes one verb of the steps. It leaves one result, which later actions name by its index."""

    span: Span
    # The lines of the list of supplies that it brings in.
    supplies: tuple[int, ...] = ()
    # The earlier actions whose results it works on. The result of a discard is what it has left.
    takes: tuple[int, ...] = ()
    # Those of `takes` of which it leaves a part behind, for a later action to take.
    divides: tuple[int, ...] = ()
    # None in labels that do not say.
    kind: ActionKind | None = None
    # The words for what holds its result, or None if the text does not say.
    place: Span | None = None
    # Predictions alone have these: the probabilities that the result's supplies, and its place, are right.
    confidence: float | None = None
    place_confidence: float | None = None
    # The probability that no later action takes its result.
    left_over: float | None = None


@dataclass(frozen=True)
class Mention:
    """Describes the words for a thing that an action works on or with, without articles and amounts."""

    span: Span
    kind: MentionKind
    action: int
    # The lines of the list of supplies that it names.
    supplies: tuple[int, ...] = ()
    # The earlier action whose result it names, where that is known.
    result: int | None = None
    # The probability that it names a result which no earlier action has left.
    unmade: float = 0.0
    confidence: float | None = None


@dataclass(frozen=True)
class AnswerKey:
    """Holds what a prediction is scored against.

    # Parameters

    verbs : The verb of each action.
    omitted : The accepted fillers of each verb that has a gap.
    handled : For each supply and sentence, whether the sentence acts on it. A cell of None is not scored. It
        is None itself if the labels do not follow supplies.
    places : For each supply and sentence, the kind of container that holds it afterwards.
    links : Each verb that takes another's result, as (earlier, later) in `verbs`. It may be None.
    """

    verbs: tuple[Span, ...]
    omitted: dict[Span, tuple[str, ...]]
    handled: tuple[tuple[bool | None, ...], ...] | None = None
    places: tuple[tuple[str, ...], ...] | None = None
    links: frozenset[tuple[int, int]] | None = None


class Track(NamedTuple):
    """Follows one thing: the sentences that act on it, and what holds it after each sentence."""

    text: str
    steps: tuple[int, ...]
    places: tuple[str, ...]


@dataclass(frozen=True)
class Flow(Input):
    """Holds a set of instructions, with its graph if it has been labelled or predicted."""

    id: Identifier
    instructions: Instructions
    actions: tuple[Action, ...] | None = None
    # None in labels that mark only the actions.
    mentions: tuple[Mention, ...] | None = None
    gaps: tuple[FoundGap, ...] = ()
    # Only data sets have one. Otherwise the graph itself is the key.
    key: AnswerKey | None = None
    # The supplies as a file gave them, which another system may have written without a graph.
    stated_tracks: tuple[Track, ...] | None = None
    genre: Genre | None = None
    # A model learns nothing from these.
    unlabelled: frozenset[Label] = frozenset()

    @property
    def label(self) -> str:
        """Returns what messages call this procedure."""
        return label_for("procedure", self.id)

    @property
    def characters(self) -> int:
        """Returns the length of all the supplies and sentences."""
        return sum(map(len, (*self.instructions.supplies, *self.instructions.sentences)))

    def mentions_of(self, action: int) -> list[Mention]:
        """Returns the mentions that belong to the `action` with this index."""
        return [mention for mention in self.mentions or () if mention.action == action]

    def action_of(self, gap: FoundGap) -> int | None:
        """Returns the last action that starts before the gap in its sentence."""
        return max(
            (
                index
                for index, action in enumerate(self.actions or ())
                if action.span.sentence == gap.sentence and action.span.start < gap.offset
            ),
            default=None,
        )

    def to_json(self) -> dict[str, object]:
        """Returns the input that `allennlp evaluate` writes beside a prediction."""
        return {"id": self.id, "sentences": self.instructions.sentences}
