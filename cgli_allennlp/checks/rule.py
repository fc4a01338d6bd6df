"""The base of the rules, and the function that runs them all."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from allennlp.common import Registrable

from cgli_allennlp.analysis.finding import Finding, Position, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Source


class Rule(Registrable):
    """Looks for one kind of mistake. Every registered rule checks every analysis."""

    severity = Severity.WARNING
    # A rule that is wrong too often runs only where a user selects it.
    is_default = True

    @property
    def name(self) -> str:
        """Returns the name that it was registered under."""
        return next(str(name) for name in Rule.list_available() if Rule.by_name(name) is type(self))

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        raise NotImplementedError

    def finding(
        self, source: Source, message: str, confidence: float | None = None, related: Iterable[Source] = ()
    ) -> Finding:
        """Returns a finding at the start of `source`. `run_rules` adds the file's name."""
        others = tuple(Position(other.line, other.column) for other in related)
        return Finding(
            "",
            source.line,
            source.column,
            self.name,
            self.severity,
            message,
            confidence,
            others,
            source.start,
        )


def registered_rules() -> list[Rule]:
    return [Rule.by_name(name)() for name in Rule.list_available()]


def run_rules(rules: Iterable[Rule], analysis: Analysis) -> tuple[Finding, ...]:
    """Returns the rules' findings in reading order, each with its place in the analysis's file."""
    findings = sorted(
        (replace(finding, file=analysis.file) for rule in rules for finding in rule.check(analysis)),
        key=lambda finding: (finding.line, finding.column, finding.rule),
    )
    if analysis.line is not None:
        # A JSON record's own lines are not the file's, so everything is reported where the record starts.
        findings = [replace(finding, line=analysis.line, column=1, related=()) for finding in findings]
    return tuple(findings)
