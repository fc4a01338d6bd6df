"""The base of the output formats of an analysis."""

from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.report.output_format import OutputFormat


class Writer(OutputFormat, kind="output format", built_in="cgli_allennlp.report.writers"):
    """Writes analyses in one output format. Subclass and register it to add a format.

    A subclass writes `write`. An output file with one of its `suffixes`, such as `(".csv",)`, gets this
    format unless the user names another.
    """

    default = "table"

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        """Writes each of the `results` to the open text `file`.

        Go through the results only once. They are made as they are asked for, and may not fit in memory.
        """
        raise NotImplementedError
