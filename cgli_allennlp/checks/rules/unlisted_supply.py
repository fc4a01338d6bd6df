from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.amounts import taking
from cgli_allennlp.analysis.supplies.pantry import is_in_pantry
from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.wording import quoted, use_source


@Rule.register("unlisted-supply")
class UnlistedSupply(Rule):
    """A step uses a supply that the list lacks.

    ```markdown
    ## Ingredients

    - 300 g flour
    - 3 eggs

    ## Method

    1. Mix the flour and the eggs.
    2. Whisk in the milk.
    ```

    Alternatives and serving suggestions need no line. A thing in the `pantry` is only a suggestion, unless
    the step measures it. A text with no list is not checked by this rule, and a list that lacks very much
    gives `not-checked`.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.SUPPLY_USES,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        unlisted = analysis.supply_uses.unlisted
        missing = [use for use in unlisted if not is_in_pantry(use.text, self.pantry)]
        materials = [supply for supply in analysis.document.supplies if not supply.is_equipment]
        # A list that lacks this much, such as a list of tools, was never meant to be whole.
        if len(missing) > max(len(materials) / 2, 3) or (missing and not materials):
            message = (
                "The list of supplies seems not to be a whole one, since it "
                f"lacks {quoted(use.text for use in missing)}."
            )
            yield self.not_checked(use_source(analysis, missing[0]), message)
            return
        for use in unlisted:
            finding, amounts = self._finding(analysis, use), taking(analysis.document, use).amounts
            is_minor = use not in missing and not any(one.is_measured for one in amounts)
            yield self.lessened(finding, Severity.SUGGESTION) if is_minor else finding

    def _finding(self, analysis: Analysis, use: Use) -> Finding:
        source, complaint = (
            use_source(analysis, use),
            f'"{use.text}" is used, but is not in the list of supplies.',
        )
        line = next((line for line, one in analysis.supply_uses.confusions if one == use), None)
        if line is None:
            return self.finding(source, f"{complaint} Add it to the list.", use.confidence)
        supply = analysis.document.supplies[line]
        message = f'{complaint} No step uses "{supply.plain.text}", so one may be meant for the other.'
        return self.finding(source, message, use.confidence, [supply.source])
