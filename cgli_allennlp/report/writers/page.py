"""The format `html`."""

from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.report.analysis import analysis_section, failure_section
from cgli_allennlp.report.html import write_page
from cgli_allennlp.report.writer import Writer


@Writer.register("html")
class PageWriter(Writer):
    """Writes one page, with a section for each document."""

    suffixes = (".html", ".htm")

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        write_page(
            (failure_section(one) if isinstance(one, Failure) else analysis_section(one) for one in results),
            file,
        )
