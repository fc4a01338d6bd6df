import re
from collections.abc import Iterator
from typing import NamedTuple

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.lines import name_of, stems
from cgli_allennlp.checks.limits import LIMITS, Limit
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Part
from cgli_allennlp.flow.types import Genre
from cgli_allennlp.text.quantities.quantity import Quantity, folded, restatements
from cgli_allennlp.text.quantities.supply_line import SupplyLine, read_supply
from cgli_allennlp.text.quantities.units import Dimension

_CLAUSE_END = re.compile(r"[;:]|,? (?:and )?then\b")
# With one of these after the cue, the quantity may be another verb's, as in "Bake, and leave for 12 hours".
_ANOTHER_VERB = r",|\b(?:and|or|until|before|after|every|let|leave|within|up to)\b"
_ANOTHER_TEMPERATURE = r"\b(?:and|until|by|cool\w*|let|when|once|reach\w*)\b"


class _Seasoning(NamedTuple):
    # The most that is plausible, as a share of all that the list weighs, and in grams whatever that is.
    share: float
    grams: float


_SEASONINGS = {
    name_of("salt"): _Seasoning(0.06, 40),
    name_of("baking soda"): _Seasoning(0.03, 25),
    name_of("bicarbonate of soda"): _Seasoning(0.03, 25),
    name_of("baking powder"): _Seasoning(0.07, 50),
    name_of("yeast"): _Seasoning(0.08, 70),
    name_of("extract"): _Seasoning(0.08, 55),
    name_of("nutmeg"): _Seasoning(0.03, 25),
    name_of("cinnamon"): _Seasoning(0.1, 100),
    name_of("black pepper"): _Seasoning(0.06, 55),
    name_of("cayenne pepper"): _Seasoning(0.06, 55),
}
# These take far more salt or soda than a dish does. The second kind are everyday words outside a title.
_SALTY = frozenset(stems("brine cure pickle preserve ferment playdough clay pretzel"))
_SALTY_TITLES = frozenset(stems("crust rub seasoning blend bath scrub soak clean salt"))
_EGG_GRAMS = 60
# No kitchen measures so much in these units. The usual cause is a wrong unit.
_MOST = {
    "kilogram": 50,
    "litre": 100,
    "pound": 100,
    "cup": 50,
    "tablespoon": 50,
    "teaspoon": 50,
    "ounce": 200,
}


@Rule.register("implausible-value")
class ImplausibleValue(Rule):
    """A temperature, a time or an amount is far outside what such a step takes.

    ```markdown
    1. Heat the oven to 350 °C.
    2. Bake the biscuits for 25 hours.
    ```

    The limits are wide, and are listed in `checks/limits.py`. They cover ovens, frying, water, freezers, cell
    cultures and common cooking times. In a list, the rule weighs salt, raising agents and strong spices
    against the whole batch, and leaves brines and spice blends alone.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        whole = folded(" ".join((analysis.title, *analysis.sentences)))
        # A protocol may well allow "1-16 hours".
        is_protocol = analysis.flow is not None and analysis.flow.genre == Genre.PROTOCOL
        for step in analysis.document.steps:
            yield from self._settings(step, whole, allows_wide_ranges=is_protocol)
        is_salty = bool(_SALTY & {*stems(whole)} or _SALTY_TITLES & {*stems(folded(analysis.title))})
        for section in dict.fromkeys(supply.source.section for supply in analysis.document.supplies):
            supplies = [
                one
                for one in analysis.document.supplies
                if one.source.section == section and not one.is_equipment
            ]
            yield from self._amounts(supplies, is_salty)

    def _settings(self, step: Part, whole: str, allows_wide_ranges: bool) -> Iterator[Finding]:
        text = folded(step.plain.text)
        for run in restatements(text):
            quantity, written = run[0], step.plain.text[run[0].start : run[0].end]
            source = step.plain_source(quantity.start, quantity.end)
            is_wide = quantity.dimension == Dimension.TIME and quantity.high > max(quantity.low, 1) * 12
            if is_wide and not allows_wide_ranges:
                yield self.finding(source, f'"{written}" is too wide a range to be meant. Check its numbers.')
                continue
            alike = [one for one in run if one.dimension == quantity.dimension]
            for limit in _limits(text, quantity, whole):
                wrong = [one for one in alike if not limit.allows(one)]
                # Where two units disagree, `wrong-conversion` says so. It cannot judge "175 °C/350 °C".
                if wrong and (wrong == alike or len({one.unit for one in alike}) == 1):
                    message = (
                        f'"{step.plain.text[wrong[0].start : wrong[0].end]}" is implausible {limit.purpose}.'
                    )
                    source = step.plain_source(wrong[0].start, wrong[0].end)
                    yield self.finding(source, f"{message} {_advice(limit, wrong[0])}")
                    break

    def _amounts(self, supplies: list[Part], is_salty: bool) -> Iterator[Finding]:
        lines = [read_supply(supply.plain.text) for supply in supplies]
        for supply, line in zip(supplies, lines, strict=True):
            if not line.amounts or not line.amounts[0].is_measured:
                continue
            amount, name = line.amounts[0], name_of(line.name or "")
            source, grams = supply.plain_source(amount.start, amount.end), _grams(line) or 0
            others = [_grams(one) for one in lines if one is not line]
            # With many lines unweighed, the batch's size is not known.
            batch = sum(filter(None, others)) if others.count(None) <= len(others) / 2 else None
            limit = _SEASONINGS.get(name[-2:]) or _SEASONINGS.get(name[-1:])
            is_for_more = is_salty or re.search(r"\bfor\b|nutritional", folded(f"{supply.group} {line.text}"))
            if amount.low >= _MOST.get(amount.unit or "", float("inf")) and grams > 5 * max(
                filter(None, others), default=0
            ):
                yield self.finding(source, f'"{line.text}" is far more than a recipe takes. Check its unit.')
            elif (
                limit
                and batch
                and not is_for_more
                and grams > max(limit.grams, limit.share * batch)
                and batch > grams / 2
                and batch > 150
            ):
                message = (
                    f'"{line.text}" is about {grams / (batch + grams):.0%} of all that '
                    "is listed. Check its number and its unit."
                )
                yield self.finding(source, message)


def _limits(text: str, quantity: Quantity, whole: str) -> list[Limit]:
    """The nearest cue before the quantity says what it is for, unless one follows, as in "a 350 °F oven"."""
    is_time = quantity.dimension == Dimension.TIME
    before = _CLAUSE_END.split(text[: quantity.start])[-1]
    if not is_time and (following := re.match(r" (?:oven|freezer|fridge|water)\b", text[quantity.end :])):
        before = following[0]
    ends = {
        limit: match.end()
        for limit in LIMITS
        if limit.dimension == quantity.dimension
        for match in re.finditer(limit.cue, before)
    }
    nearest = max(ends.values(), default=0)
    if re.search(_ANOTHER_VERB if is_time else _ANOTHER_TEMPERATURE, before[nearest:]):
        return []
    return [
        limit
        for limit, end in ends.items()
        if end == nearest and not (limit.unless and re.search(limit.unless, text if is_time else whole))
    ]


def _advice(limit: Limit, quantity: Quantity) -> str:
    if quantity.dimension == Dimension.TEMPERATURE:
        other = Quantity(
            quantity.low, quantity.high, "fahrenheit" if quantity.unit == "celsius" else "celsius"
        )
        for meant in (Quantity(-quantity.high, -quantity.low, quantity.unit), other):
            if limit.allows(meant):
                return f"Check whether {meant} is meant."
    return "Check its number and its unit."


def _grams(line: SupplyLine) -> float | None:
    """Takes a millilitre for a gram, and a counted thing for an egg."""
    for dimension, unit in ((Dimension.MASS, "gram"), (Dimension.VOLUME, "millilitre")):
        if amount := next((one for one in line.amounts if one.dimension == dimension), None):
            return amount.to(unit).low
    return (
        line.amounts[0].low * _EGG_GRAMS
        if line.amounts and name_of(line.name or "")[-1:] == name_of("egg")
        else None
    )
