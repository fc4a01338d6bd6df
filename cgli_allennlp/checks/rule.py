"""The base of the rules."""

from collections.abc import Iterable, Iterator
from inspect import cleandoc

from allennlp.common import Registrable

from cgli_allennlp.analysis.finding import Finding, Position, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Source


class Rule(Registrable):
    """Looks for one kind of mistake. The first paragraph of a subclass's docstring describes it to users."""

    severity = Severity.WARNING
    # A rule that is wrong too often runs only where a user selects it, or gives it a severity.
    is_default = True

    @property
    def name(self) -> str:
        """Returns the name that it was registered under."""
        return next(str(name) for name in Rule.list_available() if Rule.by_name(name) is type(self))

    @property
    def description(self) -> str:
        return " ".join(cleandoc(type(self).__doc__ or self.name).partition("\n\n")[0].split())

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        raise NotImplementedError

    def finding(
        self, source: Source, message: str, confidence: float | None = None, related: Iterable[Source] = ()
    ) -> Finding:
        """Returns a finding at the start of `source`. `checked` adds the file's name."""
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
