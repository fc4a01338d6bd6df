"""The format `text`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from cgli_allennlp.analysis.finding import Finding, Position, Severity, how_to_silence
from cgli_allennlp.checks.outcomes import Checked, Outcome
from cgli_allennlp.io.terminal import printable
from cgli_allennlp.io.text_files import LINE_END
from cgli_allennlp.report.findings.writer import FindingWriter

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.SUGGESTION: "bold cyan"}
_MARGIN_STYLE = "blue"
# A paragraph, or a whole web page, may be one line. A terminal would wrap it away from its caret.
_EXCERPT_CHARACTERS = 70


@FindingWriter.register("text")
class TextWriter(FindingWriter):
    """Writes each finding for a person to read, over its own line and the related ones."""

    takes_summary = True

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        console = Console(file=file, force_terminal=file.isatty(), force_jupyter=False, soft_wrap=True)
        for outcome in outcomes:
            if isinstance(outcome, Checked) and outcome.findings:
                lines = LINE_END.split(outcome.text)
                for finding, in_text in zip(
                    outcome.findings, outcome.in_record or outcome.findings, strict=True
                ):
                    excerpts = _excerpts(in_text, lines, is_numbered=outcome.in_record is None)
                    advice = Text(f"  {how_to_silence(finding.rule, finding.file)}", "dim")
                    console.print(_heading(finding), *excerpts, advice, Text(), sep="\n")


def _heading(finding: Finding) -> Text:
    return Text.assemble(
        (printable(f"{finding.file}:{finding.line}:{finding.column}:"), "bold"),
        (f" {finding.severity} [{finding.rule}] ", _STYLES[finding.severity]),
        printable(finding.message),
    )


def _excerpts(finding: Finding, lines: Sequence[str], is_numbered: bool) -> Iterator[Text]:
    marks = [(one, "- related", _MARGIN_STYLE) for one in finding.related]
    marks.append((Position(finding.line, finding.column), "^", _STYLES[finding.severity]))
    width = max(len(str(position.line)) for position, _, _ in marks)
    for position, mark, style in sorted(marks, key=lambda one: (one[0].line, one[0].column)):
        if 1 <= position.line <= len(lines):
            before, after = _around(lines[position.line - 1], position.column - 1)
            number = position.line if is_numbered else ""
            yield Text.assemble((f"  {number:>{width}} | ", _MARGIN_STYLE), before + after)
            yield Text.assemble((f"  {'':>{width}} | ", _MARGIN_STYLE), " " * cell_len(before), (mark, style))


def _around(line: str, offset: int) -> tuple[str, str]:
    """Returns as much of the line as is shown before an offset, and from it on."""
    line = line.rstrip()
    start = max(min(offset - _EXCERPT_CHARACTERS // 2, len(line) - _EXCERPT_CHARACTERS), 0)
    end = start + _EXCERPT_CHARACTERS
    before, after = printable(line[start:offset]), printable(line[offset:end])
    return "…" * (start > 0) + before, after + "…" * (end < len(line))
