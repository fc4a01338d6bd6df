"""CLAIRE's submissions: a row for each filler, such as `42_1`, with its score or its label.

The data set's own files of scores and labels are laid out the same way.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from cgli_allennlp.implicit.formats.claire import LABELS, is_filler_row
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import HEADER_LINES, Row, below_titles, trimmed
from cgli_allennlp.text.gaps import Candidate


def is_submission(rows: list[Row]) -> bool:
    """Says whether the `rows` start as a submission does."""
    return any(is_filler_row(cells) and len(trimmed(cells)) <= 2 for _, cells in rows[:HEADER_LINES])


def read(path: Path, rows: list[Row], faults: Faults) -> list[Gap]:
    """Returns a gap for each id in the `rows`. A candidate's text is its filler's number.

    A score may be on any scale. Where all are on CLAIRE's, from 1 to 5, they are plausibilities too.
    A faulty row's candidate has neither a score nor a label.
    """
    rows = below_titles(path, rows, is_filler_row)
    has_labels = 2 * sum(_answer(cells).upper() in LABELS for _, cells in rows) > len(rows) or not any(
        re.search(r"\d", _answer(cells)) for _, cells in rows
    )
    fillers: dict[str, dict[str, Candidate]] = defaultdict(dict)
    for number, cells in rows:
        identifier, _, filler = cells[0].strip().rpartition("_")
        with faults.of(identifier if is_filler_row(cells) else None), located(path, number):
            if not is_filler_row(cells):
                raise InputError(
                    f"the id is \"{cells[0]}\". Write the gap's id and the filler's number: 42_1."
                )
            is_repeated = filler in fillers[identifier]
            fillers[identifier][filler] = Candidate(filler)
            if is_repeated:
                raise InputError(f"{identifier}_{filler} is here twice. Keep one answer.")
            fillers[identifier][filler] = _candidate(filler, cells, has_labels)
    gaps = [Gap(identifier, None, tuple(found.values())) for identifier, found in fillers.items()]
    if all(one.score is None or 1 <= one.score <= 5 for gap in gaps for one in gap.candidates):
        return [Gap(gap.id, None, tuple(map(_with_plausibility, gap.candidates))) for gap in gaps]
    return gaps


def to_rows(answers: Iterable[tuple[Gap, Iterable[object]]]) -> Iterator[str]:
    """Yields a row for each filler. Each of the `answers` is a gap, and a value for each filler in turn."""
    for gap, values in answers:
        yield from (f"{gap.id}_{number}\t{value}" for number, value in enumerate(values, 1))


def _answer(cells: list[str]) -> str:
    return "".join(cells[1:2]).strip()


def _candidate(filler: str, cells: list[str], has_labels: bool) -> Candidate:
    answer = _answer(cells)
    if len(trimmed(cells)) > 2:
        raise InputError(f"this row has {len(trimmed(cells))} columns. Write an id and one answer.")
    if has_labels:
        if answer.upper() not in LABELS:
            raise InputError(f'the label is "{answer}". Write one of {", ".join(LABELS)}.')
        return Candidate(filler, label=answer.upper())
    try:
        score = float(answer.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise InputError(f'the score is "{answer}". Write a number, as in the other rows.')
    return Candidate(filler, score)


def _with_plausibility(candidate: Candidate) -> Candidate:
    score = candidate.score
    return candidate if score is None else Candidate(candidate.text, score, (score - 1) / 4)
