"""The base of the rules that report an analysis's conflicts."""

from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.text.spelling import upper_first
from cgli_allennlp.trip.types import Reason


class ConflictRule(Rule):
    """Reports the conflicts whose reason it covers at their later step, with the earlier one as related."""

    severity = Severity.ERROR

    def covers(self, reason: Reason) -> bool:
        raise NotImplementedError

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for conflict in analysis.conflicts:
            if self.covers(conflict.reason):
                cause, use = (analysis.sources[index] for index in conflict.sentences)
                message = f"{upper_first(analysis.explain(conflict))}."
                yield self.finding(use, message, conflict.confidence, [cause])
