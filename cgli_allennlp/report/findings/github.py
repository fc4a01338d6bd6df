"""The format `github`."""

from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.analysis.finding import Finding, Severity, how_to_silence
from cgli_allennlp.checks.outcomes import Failed, Outcome
from cgli_allennlp.io.terminal import printable
from cgli_allennlp.report.findings.writer import FindingWriter, from_current_folder

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.SUGGESTION: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@FindingWriter.register("github")
class GitHubWriter(FindingWriter):
    """Writes the workflow commands with which GitHub Actions annotates the lines of a pull request."""

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        for outcome in outcomes:
            if isinstance(outcome, Failed):
                print(_command("error", outcome.error, outcome.file, title="cgli"), file=file, flush=True)
            for finding in outcome.findings if not isinstance(outcome, Failed) else ():
                print(_annotation(finding), file=file, flush=True)


def _annotation(finding: Finding) -> str:
    # A job's log shows only the message, so that has the place and the rule too.
    lines = [f"{finding.file}:{finding.line}:{finding.column}: [{finding.rule}] {finding.message}"]
    lines += [f"Line {one.line} is related." for one in finding.related]
    lines.append(how_to_silence(finding.rule, finding.file))
    properties = {"line": finding.line, "col": finding.column, "title": f"cgli ({finding.rule})"}
    return _command(_COMMANDS[finding.severity], "\n".join(lines), finding.file, **properties)


def _command(name: str, message: str, file: str, **properties: object) -> str:
    properties = {"file": from_current_folder(file).as_posix()} | properties
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return printable(f"::{name} {listed}::{message.translate(_IN_MESSAGE)}")
