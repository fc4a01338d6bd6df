"""Runs rules over an analysis, and leaves out what its comments silence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.conflict_rule import ConflictRule
from cgli_allennlp.checks.rule import Rule, registered_rules
from cgli_allennlp.checks.silencing import Silences
from cgli_allennlp.text.conflicts import Contradiction


def checked(analysis: Analysis, rules: Iterable[Rule]) -> Analysis:
    """Returns the analysis with the rules' findings, and without the conflicts that are silenced."""
    silences = Silences(analysis)
    findings = (in_file(one, analysis) for one in run_rules(rules, analysis, silences))
    conflicts = (
        one for one in analysis.conflicts if not (silences and _is_silenced(one, analysis, silences))
    )
    return replace(analysis, findings=tuple(findings), conflicts=tuple(conflicts))


def run_rules(rules: Iterable[Rule], analysis: Analysis, silences: Silences) -> list[Finding]:
    """Returns the findings in reading order, with lines and columns that count in the document's own text."""
    findings = (one for one in _findings(list(rules), analysis) if not silences.cover(one))
    return sorted(findings, key=lambda finding: (finding.line, finding.column, finding.rule))


def _findings(rules: list[Rule], analysis: Analysis) -> Iterator[Finding]:
    reporter = next((rule for rule in rules if rule.name == NOT_CHECKED), None)
    for finding in (one for rule in rules for one in rule.check(analysis)):
        if finding.rule != NOT_CHECKED:
            yield finding
        elif reporter:
            yield replace(finding, severity=reporter.severity)
    if reporter and not any(analysis.kind in rule.kinds for rule in rules if rule is not reporter):
        message = (
            f'This was read as the kind "{analysis.kind}", and no rule that is on checks that kind. '
            "If it is another kind, say which with --kind."
        )
        yield reporter.finding(analysis.sources[0], message)


def in_file(finding: Finding, analysis: Analysis) -> Finding:
    """Returns the finding with its place in the analysis's file."""
    if analysis.document.line is None:
        return replace(finding, file=analysis.document.file)
    # A JSON record's own lines are not the file's, so everything is reported where the record starts.
    return replace(
        finding, file=analysis.document.file, line=analysis.document.line, column=1, related=(), end=None
    )


def _is_silenced(conflict: Contradiction, analysis: Analysis, silences: Silences) -> bool:
    alone = replace(analysis, conflicts=(conflict,))
    rules = (rule for rule in registered_rules() if isinstance(rule, ConflictRule))
    return any(silences.cover(finding) for rule in rules for finding in rule.check(alone))
