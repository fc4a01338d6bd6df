"""What a report shows, whatever the task and whether on a page or in the terminal."""

from dataclasses import dataclass
from typing import NamedTuple

FINDING_LABELS = {"conflict": "Conflict", "unsaid": "Unclear", "error": "Error", "note": "Right"}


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


@dataclass(frozen=True)
class Step:
    segments: tuple[Segment, ...]
    cells: tuple[Cell, ...] = ()


class Finding(NamedTuple):
    message: str
    steps: tuple[int, ...]
    confidence: float | None = None
    # A key of FINDING_LABELS.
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
    findings: tuple[Finding, ...] = ()
    flow: Flow | None = None
    heading: str = ""
    # A plain table under the steps, with its header first.
    table: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Section:
    title: str
    panels: tuple[Panel, ...]
    subtitle: str = ""
    # Against gold, from 0 to 1.
    score: float | None = None
    supplies: tuple[str, ...] = ()


def percentage(confidence: float) -> str:
    """No model is certain, so rounding does not make it look so."""
    return f"{min(confidence, 0.99):.0%}"
