"""The format `csv`."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.report.writer import Writer

_COLUMNS = (
    *("document", "step", "line", "sentence", "entity", "action", "before", "after", "confidence"),
    *("unsaid", "conflict", "error", "label", "not_checked", "unsaid_confidence"),
)

# A lone "-" is a state, and no spreadsheet takes it for a formula.
_FORMULA = re.compile(r"\s*(?:[=+@]|-.)|[\t\r]", re.DOTALL)


@Writer.register("csv")
class SpreadsheetWriter(Writer):
    """Writes a row for each step and entity, so that a spreadsheet opens it as it is meant."""

    suffixes = (".csv",)

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        # Without this mark, Excel reads UTF-8 as the local code page.
        file.write("\ufeff")
        table = csv.DictWriter(file, _COLUMNS)
        table.writeheader()
        for result in results:
            table.writerows({key: _as_text(value) for key, value in row.items()} for row in result.to_rows())


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
