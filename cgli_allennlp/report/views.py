"""What a report shows, whatever the task and whether on a page or in the terminal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text

from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.text.numbering import BY_POSITION, Numbering
from cgli_allennlp.text.spans import Span

NOTICE_LABELS = {
    "error": "Error",
    "warning": "Warning",
    "suggestion": "Suggestion",
    "conflict": "Conflict",
    "unsaid": "Unclear",
    "clean": "No findings",
    # Verdicts against gold.
    "right": "Right",
    "wrong": "Wrong",
}
CHANGE_STYLES = {"create": "green", "move": "blue", "destroy": "red"}

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Cell:
    """Describes one entity at one step of a grid."""

    text: str
    # "create", "move", "destroy", "state" for a story's states, or nothing if the step changes nothing.
    change: str = ""
    confidence: float | None = None
    # The number of the words that it rests on.
    evidence: int | None = None
    # What the gold has, if this is wrong.
    correction: str = ""
    # Whether the entity exists, which a cell with no text would not otherwise say.
    exists: bool = False
    # The part that it has in a conflict.
    conflict: str = ""


@dataclass(frozen=True)
class Segment:
    """Holds a run of a sentence's characters that are all shown alike."""

    text: str
    evidence: tuple[int, ...] = ()
    # If not empty, this is a suggestion and not the writer's text, and this says how sure it is.
    suggestion: str = ""


# Words to show in the text, by sentence and offset.
Suggestions = Mapping[tuple[int, int], Segment]


@dataclass(frozen=True)
class Step:
    """Holds one sentence, with its row of the grid and the writer's headings that come before it."""

    segments: tuple[Segment, ...]
    cells: tuple[Cell, ...] = ()
    headings: tuple[str, ...] = ()


class SupplyLine(NamedTuple):
    """Holds one line of the writer's list of supplies."""

    text: str
    # The first sentence that acts on it.
    step: int | None = None
    headings: tuple[str, ...] = ()


class Notice(NamedTuple):
    """Holds a line that stands out from the steps: a finding, a conflict, an error or a verdict."""

    message: str
    # It belongs at the last of these, unless it is about a supply. The others have a part in it.
    steps: tuple[int, ...]
    confidence: float | None = None
    # A key of NOTICE_LABELS.
    kind: str = "conflict"
    rule: str = ""
    supply: int | None = None
    # How to silence it.
    advice: str = ""

    @property
    def step(self) -> int | None:
        """Returns the sentence at which the notice is shown, or None if it belongs to none."""
        return self.steps[-1] if self.steps and self.supply is None else None


class Mixture(NamedTuple):
    """Names an earlier result that a sentence takes up, with the index of the node that left it."""

    name: str
    node: int


class Node(NamedTuple):
    """Describes what one sentence does to one mixture, which is a dot in the flow chart."""

    step: int
    # The earlier nodes whose results it takes, and those of them that a reader would not expect.
    sources: tuple[int, ...]
    mixtures: tuple[Mixture, ...]
    supplies: tuple[str, ...]
    confidence: float | None
    # What holds its result, or nothing if the text does not say.
    place: str
    is_moved: bool
    place_confidence: float | None
    # What it throws away, and whether that is all that it has.
    discarded: str
    is_discard: bool


class Unsaid(NamedTuple):
    """Gives the likeliest words for what a verb leaves unsaid."""

    step: int
    verb: str
    words: str
    probability: float | None
    # The sentence whose result is meant.
    source: int | None = None


class FlowChart(NamedTuple):
    """Shows supplies merging into mixtures, beside the steps."""

    nodes: tuple[Node, ...]
    unsaid: tuple[Unsaid, ...]

    def starts_doubt(self, node: Node) -> bool:
        """Says whether a mixture becomes doubtful here. It stays so, which need not be said at every step."""
        inherited = any(is_doubtful(self.nodes[source].confidence) for source in node.sources)
        return is_doubtful(node.confidence) and not inherited


class Lane(NamedTuple):
    """Holds one entity's life in the lifelines, by the diagram's own columns."""

    name: str
    role: str
    # First and last column of each stretch in which it exists. 0 is the start, and the last is the end.
    lives: tuple[tuple[int, int], ...]


class Lifelines(NamedTuple):
    """Shows when each entity of a process is made and destroyed, and what becomes what."""

    # The step of each column between the start and the end.
    steps: tuple[int, ...]
    lanes: tuple[Lane, ...]
    # A column and a lane where something is destroyed, and the same for what it becomes.
    arrows: tuple[tuple[int, int, int, int], ...]
    description: str


@dataclass(frozen=True)
class Panel:
    """Holds one procedure or story. With a flow chart, its grid is folded away."""

    steps: tuple[Step, ...]
    columns: tuple[str, ...] = ()
    start: tuple[Cell, ...] = ()
    notices: tuple[Notice, ...] = ()
    lifelines: Lifelines | None = None
    heading: str = ""
    # A plain table under the steps, with its header first.
    table: tuple[tuple[str, ...], ...] = ()
    numbering: Numbering = BY_POSITION
    supplies: tuple[SupplyLine, ...] = ()
    chart: FlowChart | None = None
    # What was read as neither a step nor a supply, each with its line's number.
    other_text: tuple[tuple[int, str], ...] = ()

    def opens_step(self, index: int) -> bool:
        """Says whether a sentence is the first of its step, since several may share the writer's number."""
        number = self.numbering.number(index)
        is_continued = index and number and number == self.numbering.number(index - 1)
        return not is_continued or bool(self.steps[index].headings)

    def share_step(self, earlier: int, later: int) -> bool:
        """Says whether two sentences are of one step. Their numbers cannot tell, since those may restart."""
        return not any(map(self.opens_step, range(earlier + 1, later + 1)))


@dataclass(frozen=True)
class Section:
    """Holds what is shown of one input."""

    title: str
    panels: tuple[Panel, ...]
    subtitle: str = ""
    # Against gold, from 0 to 1.
    score: float | None = None


class Overview(NamedTuple):
    """Heads a report against gold with the scores of the whole file, and says what the marks mean."""

    scores: Mapping[str, float]
    legend: str


def segments(
    index: int,
    sentence: str,
    evidence: Mapping[Span, int],
    suggestions: Suggestions,
    shown: Rewritten | None = None,
) -> tuple[Segment, ...]:
    """Cuts the sentence, or `shown` in its place, wherever evidence starts or ends or a suggestion goes."""

    def moved(offset: int) -> int:
        if shown is None:
            return offset
        later = (at for at, origin in enumerate(shown.origins) if origin and origin[0] >= offset)
        return next(later, len(shown.text))

    spans = {
        Span(index, moved(span.start), moved(span.end)): number
        for span, number in evidence.items()
        if span.sentence == index
    }
    inserted = {moved(offset): segment for (at, offset), segment in suggestions.items() if at == index}
    sentence = shown.text if shown else sentence
    cuts = {0, len(sentence), *inserted, *(edge for span in spans for edge in span[1:])}
    parts = []
    for start, end in pairwise([*sorted(cut for cut in cuts if 0 <= cut <= len(sentence)), len(sentence)]):
        if suggestion := inserted.get(start):
            space = Segment(" ")
            parts += [suggestion, space] if sentence[start - 1 : start].isspace() else [space, suggestion]
        covering = tuple(number for span, number in spans.items() if span.start <= start and end <= span.end)
        parts.append(Segment(sentence[start:end], covering))
    return tuple(part for part in parts if part.text)


def plain(text: str, style: str = "") -> Text:
    """Returns users' text so that neither Rich nor the terminal takes it for markup."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)


def percentage(confidence: float) -> str:
    """Returns `confidence` as at most 99%, so that rounding does not make a model look certain."""
    return f"{min(confidence, 0.99):.0%}"


def is_doubtful(confidence: float | None) -> bool:
    """Says whether the model takes an answer to be more likely wrong than right."""
    return confidence is not None and confidence < 0.5
