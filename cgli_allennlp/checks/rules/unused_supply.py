from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.pantry import is_in_pantry
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.wording import quoted, use_source
from cgli_allennlp.text.quantities.supply_line import read_supply


@Rule.register("unused-supply")
class UnusedSupply(Rule):
    """A supply is listed, but no step uses it.

    ```markdown
    ## Ingredients

    - 2 cups flour
    - 2 eggs
    - 1/4 cup raisins

    ## Method

    1. Mix the flour and the eggs.
    2. Bake for an hour.
    ```

    A step may use a wider word, such as "the cheese" for cheddar or "the spices" for cumin. Tools need no
    step, and nor does a line that says "optional" or what it is for. If a step takes "the remaining
    ingredients", or so many lines seem unused that the fault is likely to be ours, the rule reports
    `not-checked`.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.SUPPLY_USES,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        found, supplies = analysis.supply_uses, analysis.document.supplies
        if catch_all := next((use for use in found.catch_alls if use.lines), None):
            lines = quoted(supplies[line].plain.text for line in catch_all.lines)
            message = f'"{catch_all.text}" may or may not take {lines}, which no step names.'
            yield self.not_checked(use_source(analysis, catch_all), message)
        if len(found.unused) > max(len(supplies) / 3, 3):
            lines = quoted(supplies[line].plain.text for line in found.unused)
            message = (
                f"No use was found for {len(found.unused)} supplies, too many to be slips. Check {lines}."
            )
            yield self.not_checked(supplies[found.unused[0]].source, message)
            return
        for line in found.unused:
            yield self._finding(analysis, line)

    def _finding(self, analysis: Analysis, line: int) -> Finding:
        supply = analysis.document.supplies[line]
        complaint = f'"{supply.plain.text}" is listed, but no step uses it.'
        if use := next((use for one, use in analysis.supply_uses.confusions if one == line), None):
            step = analysis.numbering.name(use.span.sentence)
            message = f'{complaint} "{use.text}" in {step} is not listed, so one may be meant for the other.'
            return self.finding(supply.source, message, related=[use_source(analysis, use)])
        finding = self.finding(supply.source, f"{complaint} Use it in a step, or remove the line.")
        read = read_supply(supply.plain.text)
        is_minor = not read.amounts and is_in_pantry(read.name or "", self.pantry)
        return self.lessened(finding, Severity.SUGGESTION) if is_minor else finding
