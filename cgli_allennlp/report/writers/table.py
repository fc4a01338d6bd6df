"""The format `table`."""

import sys
from collections.abc import Iterable
from typing import TextIO

from rich.console import Console

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.report.analysis import analysis_section, failure_section
from cgli_allennlp.report.terminal import section_tables
from cgli_allennlp.report.writer import Writer


@Writer.register("table")
class TableWriter(Writer):
    """Writes a table for each document, for the terminal."""

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        for result in results:
            if isinstance(result, Analysis):
                Console(file=file).print(*section_tables(analysis_section(result)), sep="\n")
            # Whoever watches the terminal has seen the error already.
            elif not (file.isatty() and sys.stderr.isatty()):
                Console(file=file).print(*section_tables(failure_section(result)), sep="\n")
