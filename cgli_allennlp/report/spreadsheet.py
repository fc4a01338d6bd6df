"""Rows as CSV that a spreadsheet opens as it is meant."""

import csv
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

COLUMNS = (
    *("document", "step", "line", "sentence", "entity", "action", "before", "after", "confidence"),
    *("unsaid", "conflict", "error"),
)

# A lone "-" is a state, and no spreadsheet takes it for a formula.
_FORMULA = re.compile(r"\s*(?:[=+@]|-.)|[\t\r]", re.DOTALL)


class SpreadsheetWriter:
    def __init__(self, file: TextIO) -> None:
        # Without this mark, Excel reads UTF-8 as the local code page.
        file.write("\ufeff")
        self._writer = csv.DictWriter(file, COLUMNS)
        self._writer.writeheader()

    def write(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
