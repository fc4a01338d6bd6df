"""The output formats of `cgli check`, one in each file."""

from cgli_allennlp.report.findings import github, json_lines, sarif, text  # noqa: F401 This registers them.
from cgli_allennlp.report.findings.writer import FindingWriter, choose_finding_writer

__all__ = ["FindingWriter", "choose_finding_writer"]
