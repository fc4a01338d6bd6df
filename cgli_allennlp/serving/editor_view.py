"""One version of a text with its analysis, in the terms of the Language Server Protocol."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding, Position, Severity, can_comment
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.io.text_files import LINE_END
from cgli_allennlp.report.tasks.flow import flow_chart
from cgli_allennlp.report.views import is_doubtful

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.SUGGESTION: types.DiagnosticSeverity.Information,
}
_WORD = re.compile(r"\S*\w|\S?")


@dataclass(frozen=True)
class EditorView:
    uri: str
    text: str
    found: Analysis | Failure | None
    # Editors count columns in UTF-16 units, unless they have agreed on others.
    codec: PositionCodec

    def diagnostics(self) -> list[types.Diagnostic]:
        if isinstance(self.found, Failure):
            start = self._range(Position(1, 1))
            return [
                types.Diagnostic(
                    start, self.found.error, types.DiagnosticSeverity.Error, NOT_CHECKED, source="cgli"
                )
            ]
        return list(map(self._diagnostic, self.found.findings if self.found else ()))

    def silencing_actions(self, wanted: types.Range) -> list[types.CodeAction]:
        findings = self.found.findings if isinstance(self.found, Analysis) else ()
        return [
            types.CodeAction(
                f"Silence {finding.rule} here",
                types.CodeActionKind.QuickFix,
                [diagnostic],
                edit=types.WorkspaceEdit({self.uri: self._silencing(finding)}),
            )
            for finding, diagnostic in zip(findings, self.diagnostics(), strict=False)
            if can_comment(finding.rule, self.uri)
            and diagnostic.range.start.line <= wanted.end.line
            and wanted.start.line <= diagnostic.range.end.line
        ]

    def hover(self, position: types.Position) -> types.Hover | None:
        if not isinstance(analysis := self.found, Analysis):
            return None
        for index, source in enumerate(analysis.sources):
            end = Position(source.end_line or source.line, source.end_column or source.column)
            sentence = self._range(Position(source.line, source.column), end)
            if sentence.start <= position < sentence.end and (lines := list(_described(analysis, index))):
                return types.Hover(
                    types.MarkupContent(types.MarkupKind.PlainText, "\n".join(lines)), sentence
                )
        return None

    @cached_property
    def _lines(self) -> list[str]:
        return LINE_END.split(self.text)

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        return types.Diagnostic(
            self._range(Position(finding.line, finding.column), finding.end),
            finding.message,
            _SEVERITIES[finding.severity],
            finding.rule,
            source="cgli",
            related_information=[
                types.DiagnosticRelatedInformation(
                    types.Location(self.uri, self._range(one)), self._lines[one.line - 1].strip()
                )
                for one in finding.related
            ],
        )

    def _range(self, start: Position, end: Position | None = None) -> types.Range:
        """With no end, it covers one word."""
        word = _WORD.match(self._lines[start.line - 1], start.column - 1)
        end = end or Position(start.line, word.end() + 1 if word else start.column)
        return types.Range(self._position(start), self._position(end))

    def _position(self, place: Position) -> types.Position:
        # Readers pass over a byte order mark.
        skipped = place.line == 1 and self.text.startswith("\ufeff")
        before = self._lines[place.line - 1][: place.column - 1 + skipped]
        return types.Position(place.line - 1, self.codec.client_num_units(before))

    def _silencing(self, finding: Finding) -> list[types.TextEdit]:
        """A comment would cut a sentence or a table in two, so it goes outside them."""
        assert isinstance(self.found, Analysis)
        line_end = next(iter(LINE_END.findall(self.text)), "\n")

        def comment(line: int, command: str) -> types.TextEdit:
            start = types.Position(line, 0)
            return types.TextEdit(types.Range(start, start), f"{command}{line_end}")

        first = last = finding.line - 1
        for source in reversed(self.found.sources):
            if source.line - 1 < first <= (source.end_line or 0) - 1:
                first = source.line - 1
        while first and self._lines[first].startswith("|") and self._lines[first - 1].startswith("|"):
            first -= 1
        if first == last and not self._lines[first].startswith("|"):
            indent = self._lines[first][: -len(self._lines[first].lstrip())]
            return [comment(first, f"{indent}<!-- cgli-disable-next-line {finding.rule} -->")]
        end = next((at for at in range(last, len(self._lines)) if not self._lines[at].strip()), None)
        closing = [] if end is None else [comment(end, f"{line_end}<!-- cgli-enable {finding.rule} -->")]
        return [comment(first, f"<!-- cgli-disable {finding.rule} -->{line_end}"), *closing]


def _described(analysis: Analysis, sentence: int) -> Iterator[str]:
    """Says what a sentence takes, and where its result is."""
    if not analysis.flow or not analysis.replay:
        return
    nodes = flow_chart(analysis.flow, analysis.replay).nodes
    for node in (one for one in nodes if one.step == sentence):
        names = {one.node: one.name for one in node.mixtures}
        earlier = (
            f"{names.get(one, 'the result')} from {analysis.numbering.name(nodes[one].step)}"
            for one in node.sources
        )
        for label, words, confidence in (
            ("Takes", ", ".join((*node.supplies, *earlier)), node.confidence),
            ("Discards", node.discarded, node.confidence),
            ("Its result is in", node.place, node.place_confidence),
        ):
            if words:
                yield f"{label}: {words}{' (doubtful)' * is_doubtful(confidence)}"
