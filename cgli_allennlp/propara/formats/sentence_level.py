"""The input of the official sentence-level scorer: paragraph, step, participant, before and after.

Its published sample has two more columns, with the gold's states, which that scorer does not read.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import Row, trimmed
from cgli_allennlp.propara.formats.leaderboard import change_rows, read_changes
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Paragraph
from cgli_allennlp.text.spelling import standard

_WIDTHS = (5, 7)
_WORDS = {ABSENT: "null", UNKNOWN: "unk"}
_STATES = {word: state for state, word in _WORDS.items()}


def is_sentence_level(rows: list[Row]) -> bool:
    """Says whether most of the `rows` have five or seven columns, and no action as the leaderboard's have."""
    fits = Counter(
        len(trimmed(cells)) in _WIDTHS and cells[3].strip() not in Action.__members__ for _, cells in rows
    )
    return fits[True] > fits[False]


def read(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> list[Paragraph]:
    """Reads the `rows`, and gives each the action that its states show."""

    def change_in(cells: list[str]) -> Change:
        if not min(_WIDTHS) <= len(trimmed(cells)) <= max(_WIDTHS):
            raise InputError(
                f"this row has {len(trimmed(cells))} columns. "
                "Give it these five: paragraph, step, participant, before, after."
            )
        states = (standard(cell).strip() for cell in cells[3:5])
        before, after = (_STATES.get(state) or words.literal(state) for state in states)
        return Change(Action.between(before, after), before, after)

    return read_changes(path, rows, change_in, faults)


def to_rows(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    """Yields the five columns of each step and participant of the `paragraphs`."""
    return change_rows(paragraphs, lambda change: [_word(change.before), _word(change.after)])


def _word(state: str) -> str:
    # The dummy predictions' states are empty, and the official scorer strips the end of each line.
    return _WORDS.get(state or UNKNOWN, state)
