from collections.abc import Iterator, Sequence
from functools import reduce
from re import search

from more_itertools import all_unique, map_reduce

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.amounts import Taking, taking
from cgli_allennlp.analysis.supplies.lines import name_of, stems
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.wording import quoted
from cgli_allennlp.documents.document import Kind, Part
from cgli_allennlp.text.quantities.quantity import Quantity, folded
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.quantities.units import Dimension, is_metric
from cgli_allennlp.text.spelling import upper_first

# Amounts in one system of units should agree closely, and a conversion is often rounded.
_SLACK, _CONVERSION_SLACK = 1.04, 1.15
_OPEN_ENDED = r"\b(?:plus|more|extra|additional|to taste|as needed|or so|at least|per|each|enough)\b|\+"
_UNNAMED_REST = r"\b(?:other half|the rest\b(?! of)|the remainder\b(?! of))"
_STOCK_HEADINGS = frozenset(stems("reagents solutions buffers chemicals materials consumables supplies"))


@Rule.register("amount-mismatch")
class AmountMismatch(Rule):
    """A step's amount differs from the list's, or the parts do not add up to it.

    ```markdown
    ## Ingredients

    - 150 g sugar
    - 4 eggs
    - 200 ml cream

    ## Method

    1. Beat the eggs with 100 g of the sugar.
    2. Whip the cream with the remaining 100 g sugar.
    ```

    Shares count too, so "half the butter" and "the remaining 50 g" add up. A weight is never compared with a
    volume. The rule allows for "plus more", for amounts "in each" and for a list of reagents, whose amounts
    are stocks that need not be used up.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)
    needs = (Answer.SUPPLY_USES,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        found, supplies = analysis.supply_uses, analysis.document.supplies
        # The butter of the pastry and that of the filling are one pool, since a step says only "butter".
        for lines in map_reduce(found.uses, lambda use: use.lines):
            parts = [supplies[line] for line in lines]
            if len({name_of(read_supply(part.with_amount).name or "") for part in parts}) > 1:
                continue
            uses = [use for use in found.uses if not set(lines).isdisjoint(use.lines)]
            takings = [taking(analysis.document, use) for use in uses]
            own = [one for one in takings if one.use.lines == lines]
            # A thing that one group lists twice is a finding of another rule.
            is_copied = not all_unique(part.group for part in parts)
            is_whole = len(own) == len(takings) and not (
                found.catch_alls or is_copied or _is_stock(analysis, parts[0])
            )
            yield from self._compare(analysis, parts, own, is_whole)

    def _compare(
        self, analysis: Analysis, parts: Sequence[Part], takings: Sequence[Taking], is_whole: bool
    ) -> Iterator[Finding]:
        """`is_whole` says that these takings should use up the lines."""
        lines = quoted(part.with_amount for part in parts)
        is_open = any(search(_OPEN_ENDED, folded(part.with_amount)) for part in parts)
        counted: list[Taking] = []
        listed = taken = None
        slack = _SLACK
        for one in takings:
            # The 2 ml of a tube is its size.
            is_size = one.use.is_equipment and any(amount.is_measured for amount in one.amounts)
            if is_size or one.is_extra or _repeats(one, counted):
                continue
            pair = _comparable(one, parts, listed)
            if pair is None or one.is_loose:
                is_whole &= not (one.use.is_new or one.is_rest or one.is_loose or one.amounts or not counted)
                continue
            listed, amount = pair
            if is_metric(amount.unit or "") != is_metric(listed.unit or ""):
                slack = _CONVERSION_SLACK
            taken = taken.plus(amount) if taken else amount.to(listed.unit)
            counted.append(one)
            if not is_open and taken.low > listed.high * slack:
                yield self._finding(analysis, parts, counted, taken, f"but the list has {lines}")
                return
        later = " ".join(analysis.sentences[counted[0].use.span.sentence :]) if counted else ""
        if (
            is_whole
            and not search(_UNNAMED_REST, folded(later))
            and listed
            and taken
            and taken.high * slack < listed.low
            and not _is_part_count(analysis, listed, counted)
        ):
            yield self._finding(
                analysis, parts, counted, taken, f"but the list has {lines}, and no step takes the rest"
            )

    def _finding(
        self,
        analysis: Analysis,
        parts: Sequence[Part],
        takings: Sequence[Taking],
        taken: Quantity,
        complaint: str,
    ) -> Finding:
        steps = analysis.document.steps
        *earlier, last = (
            steps[one.use.span.sentence].plain_source(one.start, one.start + len(one.text)) for one in takings
        )
        said = " and ".join(
            f'{analysis.numbering.name(one.use.span.sentence)} takes "{one.text}"' for one in takings
        )
        total = f", which makes {taken}" if earlier else ""
        message = f"{upper_first(said)}{total}, {complaint}. Make the amounts agree."
        return self.finding(last, message, related=[*(part.source for part in parts), *earlier])


def _repeats(taking: Taking, counted: Sequence[Taking]) -> bool:
    """Tells an amount that has been taken already, as in "Pour the 100 g of melted butter over it"."""
    is_said_before = any((one.amounts, one.share) == (taking.amounts, taking.share) for one in counted)
    is_count = bool(taking.amounts) and not taking.amounts[0].is_measured
    is_known = not taking.use.is_new and not taking.is_rest
    return (is_said_before and not taking.is_rest and (taking.is_definite or is_count)) or (
        bool(counted) and is_known and (is_count or taking.share is not None)
    )


def _comparable(
    taking: Taking, parts: Sequence[Part], settled: Quantity | None
) -> tuple[Quantity, Quantity] | None:
    """Returns the list's total and the step's amount in one dimension: `settled`'s, if there is one."""
    totals = [settled] if settled else _totals(parts)
    if taking.share is not None:
        return (totals[0], totals[0].times(taking.share)) if totals else None
    own, listed = set(stems(taking.text)), set(stems(" ".join(part.with_amount for part in parts)))
    pairs = [
        (total, amount)
        for total in totals
        for amount in taking.amounts
        if total.dimension == amount.dimension
        # "2 cloves of garlic" and "2 garlic cloves" count the same things. "2 slices of onion" and "2
        # onions" do not.
        and (
            total.is_measured
            or all(set(stems(unit or "")) <= own & listed for unit in (total.unit, amount.unit))
        )
    ]
    # The yolks of two eggs and their whites are the same two eggs, and a lemon's juice is not measured as
    # it is.
    if not pairs or (taking.use.is_literal and stems(taking.use.text)[-1] not in listed):
        return None
    return min(pairs, key=lambda pair: pair[0].unit != pair[1].unit)


def _totals(parts: Sequence[Part]) -> list[Quantity]:
    first, *others = (read_supply(part.with_amount).amounts for part in parts)
    rows = (
        [one, *(next((own for own in other if own.dimension == one.dimension), None) for other in others)]
        for one in first
    )
    return [reduce(Quantity.plus, filter(None, row)) for row in rows if None not in row]


def _is_stock(analysis: Analysis, supply: Part) -> bool:
    above = (
        one
        for one in reversed(analysis.notes)
        if one.kind == Kind.HEADING and one.source.start < supply.source.start
    )
    heading = next(above, None)
    is_weighed = any(one.is_measured for one in read_supply(supply.with_amount).amounts)
    return supply.is_equipment or bool(
        is_weighed and heading and _STOCK_HEADINGS.intersection(stems(heading.plain.text))
    )


def _is_part_count(analysis: Analysis, listed: Quantity, takings: Sequence[Taking]) -> bool:
    """A step that takes one of several, or that is done again, may stand for them all."""
    is_repeated = any(
        search(r"\b(?:repeat|each|same)", folded(sentence))
        for sentence in analysis.sentences[takings[0].use.span.sentence :]
    )
    is_one = listed.dimension == Dimension.COUNT and all(
        one.amounts and one.amounts[0].high == 1 for one in takings
    )
    return (
        is_one
        or (is_repeated and (listed.dimension == Dimension.COUNT or any(one.share for one in takings)))
        or any(search(r"\brepeat", folded(one)) for one in analysis.sentences)
    )
