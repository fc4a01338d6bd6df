"""The base of the output formats of findings."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from cgli_allennlp.checks.outcomes import Outcome
from cgli_allennlp.report.output_format import OutputFormat


class FindingWriter(OutputFormat, kind="output format", built_in="cgli_allennlp.report.findings"):
    default = "text"
    # Whether the summary line ends the output. Otherwise it goes to standard error.
    takes_summary = False

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        """Writes the `outcomes` in one pass. Failures are on standard error already."""
        raise NotImplementedError


def from_current_folder(file: str) -> Path:
    """Returns the path as a code host knows it. That of a file outside the current folder is absolute."""
    path = Path(os.path.normpath(Path(file).absolute()))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
