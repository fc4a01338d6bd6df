import re
from collections.abc import Iterator

from more_itertools import map_reduce

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.lines import stems
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Kind, Part
from cgli_allennlp.text.quantities.quantity import find_quantities
from cgli_allennlp.text.quantities.supply_line import read_supply


@Rule.register("duplicate-supply")
class DuplicateSupply(Rule):
    """One group of the list has the same thing twice.

    ```markdown
    ## Ingredients

    - 1 tsp cinnamon
    - 250 g flour
    - 1 tsp cinnamon

    ## Method

    1. Mix the flour and the cinnamon.
    ```

    A thing may be listed once for each part of a dish, under its own heading. Two lines with different
    amounts are also right where the steps bring the thing in twice.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.SUPPLY_USES,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        supplies, found = analysis.document.supplies, analysis.supply_uses
        same = map_reduce(
            range(len(supplies)), lambda line: (_group(analysis, supplies[line]), _thing(supplies[line]))
        )
        for (_, (words, _)), lines in same.items():
            if len(lines) < 2 or not words:
                continue
            uses = [use for use in found.of(lines[0]) if use.is_literal]
            is_copy = len({read_supply(supplies[line].with_amount).amounts for line in lines}) == 1
            brought_in = len({use.span.sentence for use in uses if use.is_new or not is_copy})
            if brought_in >= len(lines) or (not is_copy and (found.catch_alls or not uses)):
                continue
            first, *others = (supplies[line] for line in lines)
            for other in others:
                message = (
                    f'"{other.plain.text}" repeats "{first.plain.text}". '
                    "Remove one line, or correct its name."
                )
                yield self.finding(other.source, message, related=[first.source])


def _group(analysis: Analysis, supply: Part) -> tuple[object, ...]:
    """Any heading, note or step between two lines parts them."""
    parts = analysis.document.parts
    # A table's other cells are notes on a supply's own line.
    rows = {one.source.line for one in analysis.document.supplies}
    above = sum(
        one.kind != Kind.COMMENT and one.source.line not in rows for one in parts[: parts.index(supply)]
    )
    return supply.source.section, supply.group, above


def _thing(supply: Part) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the line's words and numbers without its amount, so that 2 ml tubes differ from 15 ml ones."""
    text, line = supply.plain.text, read_supply(supply.plain.text)
    for amount in sorted(line.amounts, key=lambda one: -one.start):
        is_size = (
            amount.start > 4 and amount.is_measured and not re.search(r"[,:(/|] ?$", text[: amount.start])
        )
        text = (
            text
            if is_size or (amount is not line.amounts[0] and not line.unit)
            else text[: amount.start] + text[amount.end :]
        )
    return stems(text), (*map(str, find_quantities(text)), *re.findall(r"\d+", text))
