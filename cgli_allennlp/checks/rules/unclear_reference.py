from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule


@Rule.register("unclear-reference")
class UnclearReference(Rule):
    """A step leaves something unsaid that a reader could take in two ways.

    If one step makes a sauce and the next boils pasta, "Season well" could mean either. The rule names both
    readings, as section 6.2 of Anthonio and Roth (2021) proposes. It is seldom right, so it runs only if you
    select it or give it a severity.
    """

    severity = Severity.SUGGESTION
    # Most of its findings are the model's own doubt, which no reader would share.
    is_default = False

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for gap in analysis.implicit_references:
            if gap.readings:
                readings = " or ".join(f'"{reading}"' for reading in gap.readings)
                message = f"This could mean {readings}. Say which."
                yield self.finding(analysis.source_at(gap.sentence, gap.offset), message)
