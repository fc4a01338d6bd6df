"""What a report shows, whatever the task and whether on a page or in the terminal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text

from cgli_allennlp.text.numbering import BY_POSITION, Numbering
from cgli_allennlp.text.spans import Span

NOTICE_LABELS = {"conflict": "Conflict", "unsaid": "Unclear", "error": "Error", "note": "Right"}
CHANGE_STYLES = {"create": "green", "move": "blue", "destroy": "red"}

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Cell:
    text: str
    # "create", "move", "destroy", "state" for a story's states, or nothing if the step changes nothing.
    change: str = ""
    confidence: float | None = None
    # The number of the words that it rests on.
    evidence: int | None = None
    # What the gold has, if this is wrong.
    correction: str = ""


@dataclass(frozen=True)
class Segment:
    text: str
    evidence: tuple[int, ...] = ()
    # If not empty, this is a suggestion and not the writer's text, and this says how sure it is.
    suggestion: str = ""


# Words to show in the text, by sentence and offset.
Suggestions = Mapping[tuple[int, int], Segment]


@dataclass(frozen=True)
class Step:
    segments: tuple[Segment, ...]
    cells: tuple[Cell, ...] = ()


class Notice(NamedTuple):
    """Holds a line that stands out from the grid: a conflict, a doubt, an error or a verdict."""

    message: str
    steps: tuple[int, ...]
    confidence: float | None = None
    # A key of NOTICE_LABELS.
    kind: str = "conflict"


class Lane(NamedTuple):
    """One entity's life in the flow diagram, by the diagram's own columns."""

    name: str
    role: str
    # First and last column of each stretch in which it exists. 0 is the start, and the last is the end.
    lives: tuple[tuple[int, int], ...]


class Flow(NamedTuple):
    # The step of each column between the start and the end.
    steps: tuple[int, ...]
    lanes: tuple[Lane, ...]
    # A column and a lane where something is destroyed, and the same for what it becomes.
    arrows: tuple[tuple[int, int, int, int], ...]
    description: str


@dataclass(frozen=True)
class Panel:
    steps: tuple[Step, ...]
    columns: tuple[str, ...] = ()
    start: tuple[Cell, ...] = ()
    notices: tuple[Notice, ...] = ()
    flow: Flow | None = None
    heading: str = ""
    # A plain table under the steps, with its header first.
    table: tuple[tuple[str, ...], ...] = ()
    numbering: Numbering = BY_POSITION


@dataclass(frozen=True)
class Section:
    title: str
    panels: tuple[Panel, ...]
    subtitle: str = ""
    # Against gold, from 0 to 1.
    score: float | None = None
    supplies: tuple[str, ...] = ()


def segments(
    index: int, sentence: str, evidence: Mapping[Span, int], suggestions: Suggestions
) -> tuple[Segment, ...]:
    """Cuts the sentence wherever evidence starts or ends or a suggestion goes."""
    spans = {span: number for span, number in evidence.items() if span.sentence == index}
    inserted = {offset: segment for (at, offset), segment in suggestions.items() if at == index}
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
    """Users' text is neither Rich's markup nor the terminal's."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)


def percentage(confidence: float) -> str:
    """No model is certain, so rounding does not make it look so."""
    return f"{min(confidence, 0.99):.0%}"
