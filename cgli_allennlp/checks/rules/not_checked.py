"""The rule `not-checked`."""

from collections.abc import Iterator

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Source


@Rule.register(NOT_CHECKED)
class NotChecked(Rule):
    """Reports text that was not read, or a rule that could not run, and why."""

    severity = Severity.SUGGESTION

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for unread in analysis.document.unread:
            # It is at no step or supply, so its range is past them all.
            end = max(part.source.end for part in analysis.document.parts)
            yield self.finding(Source(unread.line, end, end, unread.column), unread.message)
