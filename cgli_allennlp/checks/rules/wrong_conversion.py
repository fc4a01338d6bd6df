import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.wording import prose
from cgli_allennlp.documents.document import Kind, Part
from cgli_allennlp.text.quantities.quantity import Quantity, folded, restatements
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.quantities.units import Dimension, is_metric

# Writers round a pound to 500 g, and a British pint is a fifth larger than an American one.
_ROUNDING = 1.25
_PINT_ROUNDING = 1.4
# A number with one digit may be further out, as in "1/4 inch (1 cm)".
_COARSE_ROUNDING = 1.6
# A fan oven is set about 20 °C lower.
_FAN_DEGREES = 25
# In grams for each millilitre, from popcorn to syrup.
_LIGHTEST, _HEAVIEST = 0.03, 1.9
# A change of 18 °F is one of 10 °C.
_BEFORE_CHANGE = re.compile(r"\bby (?:about |another )?$")
_AFTER_CHANGE = re.compile(r"\)? (?:lower|higher|cooler|hotter|warmer|colder|less|more|below|above)\b")


@Rule.register("wrong-conversion")
class WrongConversion(Rule):
    """Two units for one quantity disagree by more than rounding.

    ```markdown
    1. Heat the oven to 180 °C (400 °F).
    ```

    It allows for fan ovens and for British pints. A weight beside a volume is reported only if no food could
    be that dense or that light. A change of temperature, as in "by 25 °F (15 °C)", is left alone.
    """

    severity = Severity.WARNING
    kinds = (DocumentKind.INSTRUCTIONS,)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for part in prose(analysis):
            text = part.plain.text
            for given, restated in _disagreements(part):
                first, second = (text[one.start : one.end] for one in (given, restated))
                if given.dimension == restated.dimension:
                    message = f'"{first}" is about {given.to(restated.unit)}, not "{second}".'
                else:
                    message = f'"{first}" and "{second}" cannot be the same amount of any food.'
                yield self.finding(
                    part.plain_source(given.start, restated.end), f"{message} Correct one of them."
                )


def _disagreements(part: Part) -> Iterator[tuple[Quantity, Quantity]]:
    text = folded(part.plain.text)
    runs = list(restatements(text))
    if part.kind == Kind.SUPPLY:
        # As in "1/2 cup butter (113 g)".
        amounts = read_supply(part.plain.text).amounts
        for first, second in pairwise(runs):
            is_bracketed = re.fullmatch(r"[a-z -]+\( ?(?:about |~)?", text[first[-1].end : second[0].start])
            if (
                is_bracketed
                and first[0] in amounts[:1]
                and second[0] in amounts
                and text[second[-1].end :].startswith(")")
            ):
                runs = [[*first, *second], *(run for run in runs if run not in (first, second))]
                break
    for run in runs:
        for restated in run[1:]:
            rivals = [one for one in run if one.start < restated.start and _restates(one, restated, text)]
            twins = [one for one in run if one.unit == restated.unit]
            if rivals and not any(_agree(one, twin, text) for one in rivals for twin in twins):
                yield rivals[0], restated
                break


def _restates(given: Quantity, restated: Quantity, text: str) -> bool:
    dimensions: Sequence[Dimension] = (given.dimension, restated.dimension)
    if given.unit == restated.unit or Dimension.COUNT in dimensions:
        return False
    is_bracketed = "(" in text[given.end : restated.start]
    if set(dimensions) == {Dimension.MASS, Dimension.VOLUME}:
        # "0.5 g / 100 ml" is a concentration.
        if (
            "/" in text[given.end : restated.start]
            and is_metric(given.unit or "")
            and is_metric(restated.unit or "")
        ):
            return False
        return (
            not any(
                "micro" in unit or "milligram" in unit for unit in (given.unit or "", restated.unit or "")
            )
            and " or " not in text[given.end : restated.start]
        )
    if given.dimension == Dimension.TEMPERATURE and (
        _BEFORE_CHANGE.search(text[: given.start]) or _AFTER_CHANGE.match(text, restated.end)
    ):
        return False
    # "1 cup or 2 tbsp" may be a choice.
    return dimensions[0] == dimensions[1] and (
        is_bracketed or is_metric(given.unit or "") != is_metric(restated.unit or "")
    )


def _agree(given: Quantity, restated: Quantity, text: str) -> bool:
    if given.dimension != restated.dimension:
        mass, volume = sorted((given, restated), key=lambda one: one.dimension)
        grams, millilitres = mass.to("gram"), volume.to("millilitre")
        return grams.low <= _HEAVIEST * millilitres.high and grams.high >= _LIGHTEST * millilitres.low
    if given.dimension == Dimension.TEMPERATURE:
        first, second = given.to("celsius"), restated.to("celsius")
        is_fan = re.search(r"\b(?:fan|convection)", text[given.start : restated.end + 12])
        slack = max(4, 0.07 * abs(first.high)) + _FAN_DEGREES * bool(is_fan)
        return max(first.low - second.high, second.low - first.high) <= slack
    exact = given.to(restated.unit)
    if min(exact.high, restated.high) <= 0:
        return False
    ratio = max(exact.low / restated.high, restated.low / exact.high)
    is_coarse = any(
        one.high in (1, 2)
        and round(other.to(one.unit).high) == one.high
        and one.dimension == Dimension.LENGTH
        for one, other in ((given, restated), (restated, given))
    )
    is_british = not {"pint", "quart", "gallon"}.isdisjoint((given.unit, restated.unit))
    return ratio <= (_COARSE_ROUNDING if is_coarse else _PINT_ROUNDING if is_british else _ROUNDING)
