"""The rules that check an analysis, one in each file."""

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.checks.rule import Rule

__all__ = ["Finding", "Rule", "Severity"]
