"""The base of the formats of findings, their table, and what they share."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from cgli_allennlp.analysis.finding import Severity
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.suffixes import check_suffix
from cgli_allennlp.io.terminal import printable as printable
from cgli_allennlp.report.findings.outcomes import Outcome

_DEFAULT = "text"
_WRITERS: dict[str, type["FindingWriter"]] = {}


class RuleSummary(NamedTuple):
    """Describes a rule to a writer, which may not import the rules since they load AllenNLP."""

    name: str
    severity: Severity
    description: str
    is_default: bool = True


class FindingWriter:
    """Writes findings in one output format. It is given every registered rule, whether it ran or not.

    # Parameters

    rules : A summary of each of those rules.
    """

    # An output file with one of these suffixes gets this format, unless another is named.
    suffixes: tuple[str, ...] = ()
    # Whether the summary line ends the output. Otherwise it goes to standard error.
    takes_summary = False

    def __init__(self, rules: Sequence[RuleSummary] = ()) -> None:
        """Keeps the `rules`, which are summaries of every registered rule."""
        self.rules = rules

    @staticmethod
    def register(name: str) -> Callable[[type["FindingWriter"]], type["FindingWriter"]]:
        """Returns a decorator that makes a subclass the one that `cgli check --format` chooses by `name`."""

        def add(writer: type["FindingWriter"]) -> type["FindingWriter"]:
            _WRITERS[name] = writer
            return writer

        return add

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        """Writes the `outcomes` to `file`, in one pass. Failures are on standard error already."""
        raise NotImplementedError


def choose_finding_writer(name: str | None, output: Path | None) -> type[FindingWriter]:
    """Returns the writer with this name, or else the one for the output's suffix."""
    if not name:
        known = [suffix for writer in _WRITERS.values() for suffix in writer.suffixes]
        check_suffix(output, {".txt", *known}, "give --format")
    suffix = output.suffix.lower() if output else ""
    name = name or next((name for name, writer in _WRITERS.items() if suffix in writer.suffixes), _DEFAULT)
    if name not in _WRITERS:
        raise InputError(f'there is no output format "{name}". Choose from: {", ".join(sorted(_WRITERS))}.')
    return _WRITERS[name]


def from_current_folder(file: str) -> Path:
    """Returns the path as a code host knows it. That of a file outside the current folder is absolute."""
    path = Path(os.path.normpath(Path(file).absolute()))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
