"""Writes a table so that a spreadsheet program opens it as it is meant."""

import csv
import io
from collections.abc import Iterable, Sequence

from cgli_allennlp.io.tables.cells import VERBATIM, text_cell
from cgli_allennlp.io.tables.workbooks import workbook_bytes

SUFFIXES = (".csv", ".tsv", ".xlsx")


class Verbatim(str):
    """Marks text that a reader would otherwise take for a column's name."""


Cells = Sequence[str | float]


def spreadsheet_bytes(rows: Iterable[Cells], suffix: str) -> bytes:
    """Returns the `rows` as a workbook or as TSV, if the file's `suffix` says so, and otherwise as CSV."""
    is_typed = suffix.lower() == ".xlsx"
    table = [[_cell(value, is_typed) for value in row] for row in rows]
    width = max(map(len, table), default=0)
    table = [row + [""] * (width - len(row)) for row in table]
    if is_typed:
        return workbook_bytes(table)
    text = io.StringIO(newline="")
    csv.writer(text, delimiter="\t" if suffix.lower() == ".tsv" else ",").writerows(table)
    # Without this mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: str | float, is_typed: bool) -> str | float:
    if isinstance(value, Verbatim):
        return VERBATIM + value
    return text_cell(value, is_typed) if isinstance(value, str) else value
