"""CLAIRE (SemEval-2022 Task 7): five fillers for each gap, with ratings and labels in files beside it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cgli_allennlp.implicit.types import Cloze, Gap, around_marker
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import NamedRow, below_titles, read_rows
from cgli_allennlp.text.gaps import Candidate
from cgli_allennlp.text.list_markers import without_marker

LABELS = ("IMPLAUSIBLE", "NEUTRAL", "PLAUSIBLE")

# The files are tokenised: "do n't", "you 're".
_SPLIT_CLITIC = re.compile(r" (?=n['\u2019]t\b|['\u2019](?:s|re|ll|ve|d|m)\b)")

Value = TypeVar("Value")


def data_file(path: Path) -> Path:
    """Returns the data file beside a file of scores or labels, and any other `path` as it is."""
    data = path.with_name(re.sub(r"_(scores|labels)(?=\.\w+$)", "_data", path.name)) if path.name else path
    return data if path.exists() and data.exists() else path


def read(path: Path, rows: list[NamedRow], faults: Faults) -> list[Gap]:
    """Returns a gap for each of the `rows`, with any ratings and labels that are beside `path`."""
    ratings, labels = _beside(path, "scores", _rating), _beside(path, "labels", _label)
    gaps = []
    for number, row in filter(lambda one: one[1], rows):
        if "id" not in row or "sentence" not in row:
            raise InputError(
                f'{path}, line {number}: this row has no "Id" or no "Sentence". Add both columns.'
            )
        with faults.of(), located(path, number):
            identifier, candidates = row["id"].strip(), []
            for column in filter(
                lambda name: re.fullmatch(r"filler\d+", name) and row[name].strip(), sorted(row)
            ):
                key = f"{identifier}_{column.removeprefix('filler')}"
                if any(values and key not in values for values in (ratings, labels)):
                    raise InputError(
                        f"{key} is not in the scores or labels beside this file. Use matching files."
                    )
                candidates.append(Candidate(row[column].strip(), None, ratings.get(key), labels.get(key)))
            cloze = Cloze(
                *around_marker(_clean(row["sentence"])),
                context=_clean(row.get("previouscontext", "")),
                title=row.get("articletitle", "").strip(),
                after=_clean(row.get("followupcontext", "")),
            )
            gaps.append(
                Gap(
                    identifier,
                    cloze,
                    tuple(candidates),
                    pattern=row.get("resolvedpattern", "").strip().upper(),
                )
            )
    return gaps


def is_filler_row(cells: list[str]) -> bool:
    """Says whether these `cells` start with a filler's id, such as `42_1`."""
    return bool(re.search(r"._\d+\s*$", cells[0]))


def _clean(text: str) -> str:
    """Plain sentences, like users' text. Runs of spaces stand for the article's line ends."""
    lines = (without_marker(line) for line in re.split(r"\s{2,}", text.replace("(...)", "  ")))
    return _SPLIT_CLITIC.sub("", " ".join(filter(None, lines)))


def _beside(path: Path, kind: str, parse: Callable[[str], Value]) -> dict[str, Value]:
    file = path.with_name(re.sub(r"_data(?=\.\w+$)", f"_{kind}", path.name))
    values = {}
    rows = read_rows(file) if file != path and file.exists() else []
    for number, cells in below_titles(file, rows, is_filler_row):
        with located(file, number):
            values[cells[0].strip()] = parse("".join(cells[1:2]).strip())
    return values


def _rating(cell: str) -> float:
    if not re.fullmatch(r"[1-4](\.\d*)?|5(\.0*)?", cell):
        raise InputError(f'the rating is "{cell}". Write a number from 1 to 5.')
    return (float(cell) - 1) / 4


def _label(cell: str) -> str:
    if cell.upper() not in LABELS:
        raise InputError(f'the label is "{cell}". Write one of {", ".join(LABELS)}.')
    return cell.upper()
