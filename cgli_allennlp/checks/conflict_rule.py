"""The base of the rules that report an analysis's conflicts."""

from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Source
from cgli_allennlp.flow.names import head
from cgli_allennlp.text.conflicts import Contradiction, Reason
from cgli_allennlp.text.spelling import upper_first


class ConflictRule(Rule):
    """Reports the conflicts whose reason it covers at their later step, with the earlier one as related."""

    severity = Severity.ERROR
    needs = (Answer.CONFLICTS,)
    kinds = (DocumentKind.INSTRUCTIONS, DocumentKind.STORY)

    def covers(self, reason: Reason) -> bool:
        """Says whether this rule reports the conflicts that have this `reason`."""
        raise NotImplementedError

    def is_evident(self, analysis: Analysis, conflict: Contradiction) -> bool:
        """Says whether the words of instructions show the conflict. Otherwise it is only a warning."""
        raise NotImplementedError

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for conflict in analysis.conflicts:
            if self.covers(conflict.reason):
                name = analysis.entities[conflict.reason.entity].name
                cause, use = (_where_named(analysis, name, index) for index in conflict.sentences)
                message = f"{upper_first(analysis.explain(conflict))}."
                finding = self.finding(use, message, conflict.confidence, [cause])
                is_evident = analysis.replay and self.is_evident(analysis, conflict)
                yield finding if is_evident else self.lessened(finding, Severity.WARNING)


def _where_named(analysis: Analysis, name: str, sentence: int) -> Source:
    """Returns the place of the thing's name in a sentence, or else the sentence's start."""
    spans = (
        one.span for one in (analysis.flow and analysis.flow.mentions) or () if one.span.sentence == sentence
    )
    named = (
        span[1:] for span in spans if head(analysis.sentences[sentence][span.start : span.end]) == head(name)
    )
    return analysis.source_at(sentence, *next(named, (0,)))
