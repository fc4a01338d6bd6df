"""The base of the rules."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from inspect import cleandoc
from typing import TYPE_CHECKING

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding, Position, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY
from cgli_allennlp.documents.document import Source
from cgli_allennlp.io.registry import Registered

if TYPE_CHECKING:
    from cgli_allennlp.analysis.result import Analysis


class Rule(Registered, kind="rule", built_in="cgli_allennlp.checks.rules"):
    """Looks for one kind of mistake in an analysis. Subclass and register it to add a rule.

    A subclass writes `check`, and sets `severity`. With `is_default = False`, it runs only where a user
    selects it or gives it a severity. The first paragraph of its docstring describes it to users.
    """

    severity = Severity.WARNING
    # A rule that is wrong too often runs only where a user selects it, or gives it a severity.
    is_default = True
    # The kinds of document that it can check.
    kinds: Collection[DocumentKind] = tuple(DocumentKind)
    # It is left out where one of these answers is not asked for.
    needs: Collection[Answer] = ()
    # What a reader is taken to have at hand. The config sets it.
    pantry: Collection[str] = DEFAULT_PANTRY

    @property
    def description(self) -> str:
        """Returns the first paragraph of the rule's docstring, on one line."""
        return " ".join(cleandoc(type(self).__doc__ or self.name).partition("\n\n")[0].split())

    def check(self, analysis: "Analysis") -> Iterator[Finding]:
        """Yields a finding for each mistake in `analysis`. Make each with `self.finding`."""
        raise NotImplementedError

    def finding(
        self, source: Source, message: str, confidence: float | None = None, related: Iterable[Source] = ()
    ) -> Finding:
        """Returns a finding with this rule's name and severity. The file's name is added later.

        # Parameters

        source : Where the mistake is, such as one of `analysis.sources` or a note's `source`.
        message : What is wrong, in a whole sentence.
        confidence : The probability that the finding is right, if a model gives one.
        related : The sources of the other places that have a part in it.
        """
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
            Position(source.end_line, source.end_column) if source.end_line and source.end_column else None,
        )

    def lessened(self, finding: Finding, severity: Severity) -> Finding:
        """Gives a doubtful or minor finding a lower `severity`, which a user's choice never raises."""
        return replace(finding, severity=max(finding.severity, severity, key=list(Severity).index))

    def not_checked(self, source: Source, message: str) -> Finding:
        """Returns the finding that says that this rule could not do its work, at the cause."""
        return replace(self.finding(source, message), rule=NOT_CHECKED, severity=Severity.SUGGESTION)


def registered_rules() -> list[Rule]:
    """Returns a new instance of every registered rule."""
    return [rule() for rule in Rule.registered().values()]
