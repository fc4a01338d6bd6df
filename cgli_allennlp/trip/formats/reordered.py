"""A third party's table of TRIP's dev stories, which has the reordered ones. They have no states."""

import csv
import io
import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.text.conflicts import checked_conflict
from cgli_allennlp.trip.types import Example, Story

_SENTENCE_NUMBER = re.compile(r"\[\d+\] ")
_REORDERED = re.compile(r"Plausible: False, Breakpoint: (\d+), Conflict Sentences: \[(\d+)\], Type: order")


def is_table(text: str) -> bool:
    return re.match(r"Story,Details\r?\n", text) is not None


def read(path: Path, text: str) -> list[Example]:
    """Pairs each reordered story with its plausible one. The other rows repeat `dev.json`."""
    table = csv.DictReader(io.StringIO(text, newline=""), restval="")
    rows = [(table.line_num, _sentences(row["Story"]), row["Details"]) for row in table]
    plausible = {tuple(sorted(story)): story for _, story, details in rows if "Plausible: True" in details}
    examples = []
    for line, story, details in (row for row in rows if "Type: order" in row[2]):
        with located(path, line):
            labels, base = _REORDERED.match(details), plausible.get(tuple(sorted(story)))
            if not labels or not base:
                raise InputError("this story lacks its conflict or its plausible order. Get a fresh copy.")
            first, second = sorted(map(int, labels.groups()))
            conflict = checked_conflict((first, second), len(story))
        examples.append(Example(f"order-{line}", (Story(base, ()), Story(story, ())), 0, conflict))
    if not examples:
        raise InputError(f"{path}: this table has no reordered story. Get a fresh copy.")
    return examples


def _sentences(cell: str) -> tuple[str, ...]:
    return tuple(map(str.strip, _SENTENCE_NUMBER.split(cell.partition("\n")[0])[1:]))
