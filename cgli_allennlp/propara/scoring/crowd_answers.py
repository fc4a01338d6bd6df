"""Reads the crowd's answers, which are the gold of the sentence-level metrics."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from nltk import edit_distance

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.tables import parse_all_rows, read_rows, step_number
from cgli_allennlp.io.text_files import numbered_lines, read_text
from cgli_allennlp.propara.types import Action

_EVENTS_FILE = "all-moves.full-grid.tsv"
_MAX_EDIT_DISTANCE = 2

_SHORT_FORMS = {
    "alternating current": "alternate current",
    "fixed nitrogen": "nitrogen",
    "living things": "live thing",
    "red giant star": "star",
    "refrigerent liquid": "liquid",
    "remains of living things": "remains of live thing",
    "retina's rods and cones": "retina 's rod and cone",
}


class Event(NamedTuple):
    """Holds one thing that an annotator says happens to a participant."""

    step: int
    participant: str
    action: Action
    origin: str
    destination: str


class CrowdAnswers(NamedTuple):
    """Holds what the annotators said of one paragraph."""

    participants: list[str]
    # One list of events for each annotator.
    blocks: list[list[Event]]

    @property
    def asked_about(self) -> list[str]:
        """Returns the participants to which anything happens in any block."""
        return sorted({event.participant for block in self.blocks for event in block})


def is_crowd_folder(path: Path) -> bool:
    """Says whether `path` is a folder with the crowd's answers."""
    return (path / _EVENTS_FILE).exists()


def read_crowd_answers(folder: Path) -> dict[str, CrowdAnswers]:
    """Returns the answers in `folder` for each paragraph that counts, by its id."""
    names = _participants(folder / "gold_labels.test.tsv")
    counted = [line.strip() for _, line in numbered_lines(read_text(folder / "para_id.test.txt"))]
    answers = {identifier: CrowdAnswers(list(names[identifier]), []) for identifier in counted}
    path = folder / _EVENTS_FILE
    for is_block, rows in groupby(
        parse_all_rows(path, read_text(path))[1:], lambda row: any(map(str.strip, row[1]))
    ):
        block = list(rows)
        if is_block and (paragraph := answers.get(block[0][1][0].strip())):
            paragraph.blocks.append([])
            for number, cells in block:
                with located(path, number):
                    paragraph.blocks[-1].extend(_events(cells, paragraph.participants))
    return answers


def _participants(path: Path) -> dict[str, dict[str, None]]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for number, cells in read_rows(path):
        if len(cells) < 3:
            raise InputError(f"{path}, line {number}: the participant is missing. Run `cgli data propara`.")
        names[cells[0].strip()][cells[2]] = None
    return names


def _events(cells: list[str], names: list[str]) -> Iterator[Event]:
    if len(cells) < 7 or cells[4].upper() not in (Action.CREATE, Action.MOVE, Action.DESTROY):
        raise InputError("this row is not a create, move or destroy event. Run `cgli data propara`.")
    _, step, _, participants, kind, origins, destinations = cells[:7]
    for name, origin, destination in product(
        _known(participants, names), _values(origins), _values(destinations)
    ):
        yield Event(step_number(step) - 1, name, Action(kind.upper()), origin, destination)


def _values(cell: str) -> list[str]:
    return [value.strip() for value in cell.split(";")]


def _known(cell: str, names: list[str]) -> Iterator[str]:
    matched_by_distance = False
    for alias in _values(cell.lower()):
        if alias in names:
            yield alias
            continue
        near = [name for name in names if edit_distance(alias, name) <= _MAX_EDIT_DISTANCE]
        matched_by_distance |= bool(near)
        yield from near
        if not matched_by_distance and alias in _SHORT_FORMS:
            yield _SHORT_FORMS[alias]
