"""Finds the quantities in a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from cgli_allennlp.text.quantities.numbers import NUMBER, value_of
from cgli_allennlp.text.quantities.units import Dimension, converted, dimension_of, spellings, written

_DEGREES = r"[°º˚]|deg(?:ree)?s?\b\.?"
_SCALE = r"c|f|celsius|celcius|centigrade|fahrenheit|farenheit"
_SIZES = r"(?:(?:heap(?:ed|ing)|level|rounded|scant|generous|packed|full|large|big|small|medium|us) )?"
_RANGE = r" ?(?:[-\u2010-\u2015~]|to\b|or\b) ?"
# A dash with a space after it is punctuation, except in "at - 80 °C".
_BEFORE_SPACED_MINUS = r"(?<=\b(?:at|in|or|to) )|(?<=\ba )|(?<=\b(?:from|into) )|(?<=\bthe )|(?<=\()"
_ABOUT = r"(?:(?:about|around|approx(?:imately|\.)?|roughly|ca\.?|or|~|≈|=) ?)*"
# What may stand between two ways to say one quantity, and what may follow the second.
_BEFORE_RESTATEMENT = re.compile(
    rf"\.? ?(?:(?:fan|convection)(?: oven)?)? ?([(\[/|,;=]|or\b) ?{_ABOUT}(?:fan )?"
)
_AFTER_BRACKET = re.compile(r"\.? ?(?:[)\]/|,;]|or\b|fan|convection|gas)")
# "2 c" is two cups, and "20 c" is a temperature. Capitals cannot tell them apart in a text that has only
# those.
_MOST_CUPS = 12


@dataclass(frozen=True)
class Quantity:
    """A number or a range, with the name of its unit if it has one."""

    low: float
    high: float
    unit: str | None
    # Where it stands in its text.
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    @property
    def dimension(self) -> Dimension:
        return dimension_of(self.unit)

    @property
    def is_measured(self) -> bool:
        return self.dimension in (Dimension.MASS, Dimension.VOLUME)

    def to(self, unit: str | None) -> "Quantity":
        """The `unit` must have the same dimension. Counts stay as they are."""
        if unit is None or self.unit is None or self.dimension == Dimension.COUNT:
            return replace(self, unit=unit)
        low, high = (converted(value, self.unit, unit) for value in (self.low, self.high))
        return replace(self, low=low, high=high, unit=unit)

    def times(self, factor: float) -> "Quantity":
        return replace(self, low=self.low * factor, high=self.high * factor)

    def plus(self, other: "Quantity") -> "Quantity":
        added = other.to(self.unit)
        return replace(self, low=self.low + added.low, high=self.high + added.high)

    def __str__(self) -> str:
        shown = (f"{value:.0f}" if abs(value) >= 20 else f"{value:.2g}" for value in (self.low, self.high))
        number = " to ".join(dict.fromkeys(shown))
        if self.unit is None:
            return number
        return f"{number} {written(self.unit, is_plural=self.high > 1.05)}"


def folded(text: str) -> str:
    """Returns `text` in lower case, with every offset unchanged."""
    return text.lower() if text.isascii() else "".join(one.lower()[0] for one in text)


@cache
def unit_pattern() -> str:
    longest_first = sorted(spellings(), key=lambda one: (-len(one), one))
    return "|".join(one.replace(" ", r"\.?[ -]?") for one in longest_first)


@cache
def _pattern() -> re.Pattern[str]:
    temperature = rf"(?:o(?=[cf]\b))? ?(?:(?:{_DEGREES})? ?(?P<scale>{_SCALE})\b(?!-)|(?P<sign>[℃℉]))"
    unit = rf"(?: an? | of an? |[ -])?{_SIZES}(?P<unit>{unit_pattern()}|t)(?![\w']|/\d*m?l\b)"
    mark = r"(?: ?(?P<degrees>[°º˚])| ?(?P<percent>%)|(?P<inch>[\"\u201d]|''|[ -]?in\.|in\b))"
    return re.compile(
        r"(?<![\w#])(?<!\d[.,/])(?:(?P<minus>(?<![\w)°%] )(?<![\w)°%])[-\u2212\u2013]"
        r"|(?<=[a-z] )[-\u2212\u2013](?=\d)|minus "
        rf"|(?:{_BEFORE_SPACED_MINUS})[-\u2212\u2013] )?"
        rf"(?P<low>{NUMBER})(?:{_RANGE}(?P<high>{NUMBER}))?|an?(?= {_SIZES}"
        rf"(?!second)(?:{unit_pattern()})(?<=\w{{3}})\b))"
        rf"(?:{temperature}|{unit}|{mark}|(?P<times> ?[x\u00d7](?![a-z]))|(?![\w/]))"
    )


@lru_cache(maxsize=4096)
def find_quantities(text: str) -> tuple[Quantity, ...]:
    """Reads "2 x 400 g", "1 lb 2 oz" and "10 g to 20 g" each as one quantity."""
    text = folded(text)
    found: list[Quantity] = []
    # The x of "2x400g" would hide the number after it.
    for match in _pattern().finditer(re.sub(r"(?<![a-z]\d)(?<=\d)[x\u00d7](?=\d)", "*", text)):
        quantity = _quantity(match)
        whole = _joined(found[-1], text[found[-1].end : quantity.start], quantity, text) if found else None
        found[len(found) - bool(whole) :] = [whole or quantity]
    return tuple(found)


def _quantity(match: re.Match[str]) -> Quantity:
    low = value_of(match["low"]) if match["low"] else 1.0
    high = value_of(match["high"]) if match["high"] else low
    unit = _unit(match, high)
    if match["minus"] and dimension_of(unit) in (Dimension.TEMPERATURE, Dimension.DEGREES):
        return Quantity(-max(low, high), -min(low, high), unit, *match.span())
    return Quantity(low, high, unit, match.start("low") if match["minus"] else match.start(), match.end())


def _unit(match: re.Match[str], value: float) -> str | None:
    if scale := match["scale"] or {"℃": "c", "℉": "f"}.get(match["sign"]):
        is_bare = match["scale"] == "c" and not re.search(rf"{_DEGREES}|oc$", match[0])
        is_placed = match["minus"] or match.string[: match.start()].endswith(("at ", "to ", "@ ", "@", "+"))
        if is_bare and value <= _MOST_CUPS and not is_placed:
            return "cup"
        return "celsius" if scale[0] == "c" else "fahrenheit"
    if match["unit"]:
        # Only its case tells a teaspoon's "t" from a tablespoon's.
        return "spoon" if match["unit"] == "t" else _unit_names()[re.sub(r"\W", "", match["unit"])]
    marks = {"degrees": "degree", "percent": "percent", "inch": "inch"}
    return next((unit for mark, unit in marks.items() if match[mark]), None)


@cache
def _unit_names() -> dict[str, str]:
    return {one.replace(" ", ""): name for one, name in spellings().items()}


def _joined(first: Quantity, between: str, second: Quantity, text: str) -> Quantity | None:
    span = {"start": first.start, "end": second.end}
    if (
        first.unit is None
        and second.is_measured
        and re.search(r"[x\u00d7*] ?$", text[first.start : second.start])
    ):
        return Quantity(first.low * second.low, first.high * second.high, second.unit, **span)
    if first.dimension != second.dimension or first.dimension == Dimension.COUNT:
        return None
    if re.fullmatch(_RANGE, between) and (first.unit == second.unit or "to" in between):
        low, high = first.low, second.to(first.unit).high
        return Quantity(min(low, high), max(low, high), first.unit, **span)
    is_smaller = second.to(first.unit).high < first.low and first.unit != second.unit
    is_added = re.fullmatch(r"\.? ?(?:plus|\+) ?", between) or (
        is_smaller and between in (" ", " and ", ". ") and first.unit in ("pound", "hour", "minute", "foot")
    )
    return (
        replace(first.plus(second), start=first.start, end=second.end)
        if is_added and first.dimension != Dimension.TEMPERATURE
        else None
    )


def restatements(text: str) -> Iterator[Sequence[Quantity]]:
    """Yields each quantity with those that say it again, as in "180 °C (350 °F)" and "500 g / 1 lb"."""
    run: list[Quantity] = []
    for quantity in find_quantities(text):
        if run and not _restates(run[-1], quantity, folded(text), run[0]):
            yield run
            run = []
        run.append(quantity)
    if run:
        yield run


def _restates(last: Quantity, quantity: Quantity, text: str, first: Quantity) -> bool:
    joint = _BEFORE_RESTATEMENT.fullmatch(text, last.end, quantity.start)
    if not joint or None in (last.unit, quantity.unit):
        return False
    so_far = text[first.start : quantity.start]
    if so_far.count("(") + so_far.count("[") > so_far.count(")") + so_far.count("]"):
        return bool(_AFTER_BRACKET.match(text, quantity.end))
    return joint[1] not in ",;" or last.dimension == quantity.dimension == Dimension.TEMPERATURE
