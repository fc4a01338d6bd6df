"""What can come of checking a document, and the tally of a whole run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding, Severity
from cgli_allennlp.documents.folders import readable_name
from cgli_allennlp.io.text_files import LINE_END

_NAMES_SHOWN = 10
_WORD = re.compile(r"[^\W\d_]+")


class Checked(NamedTuple):
    """Holds the findings of a document that was checked, with its text."""

    file: str
    findings: tuple[Finding, ...]
    text: str
    # For a JSON record, whose lines are not its file's: the same findings, with their places in `text`.
    in_record: tuple[Finding, ...] | None = None
    # Those that the baseline has, which are not among `findings`.
    known: tuple[Finding, ...] = ()

    def fingerprints(self) -> Iterator[str]:
        """Knows each finding by its line's words, since line numbers and step numbers move."""
        lines = dict(enumerate(LINE_END.split(self.text), 1))
        for finding in self.in_record or self.findings:
            line = lines.get(finding.line, "")
            end = finding.end.column - 1 if finding.end and finding.end.line == finding.line else None
            own, whole = (" ".join(_WORD.findall(text)) for text in (line[finding.column - 1 : end], line))
            yield whole if own in ("", whole) else f"{own} (in: {whole})"


class Failed(NamedTuple):
    """Holds the error of an input that could not be checked."""

    file: str
    # It names the file too.
    error: str

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Returns the error as a finding, for the formats that have nothing else."""
        return (
            Finding(readable_name(self.file), 1, 1, NOT_CHECKED, Severity.ERROR, readable_name(self.error)),
        )


class SkipReason(StrEnum):
    """Says why a file was not checked."""

    NO_PROCEDURE = "no procedure"
    NO_FORMAT = "no format reads it"
    EXCLUDED = "excluded by the config"


class Skipped(NamedTuple):
    """Names a file that was not checked, with the reason."""

    file: str
    why: SkipReason
    # None if the user need not be told of this very file.
    finding: Finding | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Returns its finding, if it has one."""
        return (self.finding,) if self.finding else ()


Outcome = Checked | Failed | Skipped


class Tally:
    """Counts the outcomes as they go by."""

    def __init__(self) -> None:
        self._severities: Counter[Severity] = Counter()
        self._checked = self._in_part = self._known = self.failed = 0
        self._passed_over: dict[SkipReason, list[str]] = defaultdict(list)

    def add(self, outcome: Outcome) -> None:
        """Counts one `outcome`."""
        if isinstance(outcome, Checked):
            self._checked += 1
            self._in_part += any(
                finding.rule == NOT_CHECKED for finding in (*outcome.findings, *outcome.known)
            )
            self._known += len(outcome.known)
            self._severities.update(finding.severity for finding in outcome.findings)
        elif isinstance(outcome, Failed):
            self.failed += 1
        else:
            self._passed_over[outcome.why].append(readable_name(outcome.file))
            # A user may make `not-checked` fail the run.
            self._severities.update(
                one.severity for one in outcome.findings if one.severity != Severity.SUGGESTION
            )

    @property
    def exit_status(self) -> int:
        """Returns 2 if an input failed, 1 if there is an error or a warning, and otherwise 0."""
        return 2 if self.failed else int(bool(self._severities.keys() - {Severity.SUGGESTION}))

    def summary(self) -> str:
        """Returns the line that ends a run, with its counts."""
        counts = [_counted(self._severities[one], one) for one in Severity if self._severities[one]]
        listed = " and ".join(filter(None, (", ".join(counts[:-1]), *counts[-1:])))
        found = f"Found {listed}" if counts else "No new findings" if self._known else "No findings"
        passed_over = sum(map(len, self._passed_over.values()))
        sentences = (
            f"{found} in {_counted(self._checked, 'document')}."
            if self._checked
            else "No document was checked.",
            self._known and f"The baseline hides {_counted(self._known, 'finding')}.",
            self._in_part and f"{_counted(self._in_part, 'document')} could not be checked in full.",
            self.failed and f"{_counted(self.failed, 'input')} could not be checked.",
            passed_over and f"Passed over {_counted(passed_over, 'path')}.",
        )
        return " ".join(sentence for sentence in sentences if sentence)

    def notes(self) -> Iterator[str]:
        """Yields a line for each reason to pass files over, with the first of their names."""
        for why, files in self._passed_over.items():
            more = f" and {len(files) - _NAMES_SHOWN:,} more" if len(files) > _NAMES_SHOWN else ""
            yield f"passed over ({why}): {', '.join(files[:_NAMES_SHOWN])}{more}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
