"""Reads the name and the amount in one line of a list of supplies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cgli_allennlp.text.quantities.quantity import Quantity, find_quantities, folded, unit_pattern
from cgli_allennlp.text.quantities.units import AMOUNTS, Dimension, spellings

_ASIDE = re.compile(r"\([^()]*(?:\)|$)|\[[^\[\]]*\]")
_CLAUSE_END = re.compile(
    r"[,;:|]\s|[,;|]$|\.(?:\s|$)|\s[-\u2013\u2014]+\s|\s(?=(?:for|to|plus|per"
    r"|such as|as needed|if|or(?= about| \d))\s|optional\b)"
)
# What may stand before a name, once the quantities are gone.
_OPENING = re.compile(
    r"(?:[\W_]|(?:an?|the|of|or|x|about|around|approx|from|some|few|little|bit|enough|optional|each"
    r"|(?:extra[ -])?(?:large|big|medium|small)(?:[ -]sized?)?)\b(?!-))*"
)
_DESCRIPTION = re.compile(r"(?:\w+ly )?\w{3,}(?:less|[^e]ed)")


@dataclass(frozen=True)
class SupplyLine:
    text: str
    name: str | None
    # The amount, and then its other wordings, as in "1 cup (240 ml)".
    amounts: tuple[Quantity, ...]

    @property
    def amount(self) -> float | None:
        """Of a range, this is the lower end."""
        return round(self.amounts[0].low, 4) if self.amounts else None

    @property
    def unit(self) -> str | None:
        return self.amounts[0].unit if self.amounts else None


@lru_cache(maxsize=4096)
def read_supply(text: str) -> SupplyLine:
    """The amount may stand before the name, as in "2 eggs", or after it, as in "Eggs: 2"."""
    lower = folded(text)
    opening = _OPENING.match(lower)
    start = opening.end() if opening else 0
    quantities = [one for one in find_quantities(text) if one.dimension in AMOUNTS]
    # "Falcon tube 15 ml" has a size and "solution 2" a number, but "Eggs 2" cannot be told from that.
    amounts = [one for one in quantities if one.unit or _is_count(lower, one, start)]
    if amounts and amounts[0].start > start:
        amounts = [one for one in amounts if not _is_inside_prose(lower, one)]
    if bare := re.compile(rf"({unit_pattern()}) of |(pinch|dash|handful|bunch) ").match(lower, start):
        unit = spellings().get(bare[1] or bare[2])
        if unit and not (amounts and amounts[0].start <= start):
            amounts = [Quantity(1, 1, unit, *bare.span()), *amounts]
    amounts = _of_the_whole(lower, amounts)
    return SupplyLine(text, _name(text, amounts), tuple(amounts))


def _is_count(text: str, number: Quantity, start: int) -> bool:
    before, after = text[: number.start], text[number.end :]
    if re.search(r"\d:$", before):
        return False
    is_last = not after.strip(" .)") or re.match(r",| (?:medium|large|small)", after)
    return number.start <= start or bool(is_last and re.search(r"[a-z]s $|[,:(|x\u00d7-] ?$", before))


def _is_inside_prose(text: str, quantity: Quantity) -> bool:
    return bool(re.search(r"\b(?:for|into|in|at|with|per|to|than) $", text[: quantity.start]))


def _of_the_whole(text: str, amounts: list[Quantity]) -> list[Quantity]:
    """Keeps the first amount, with what says it again: "2 (400 g) cans" are 2 cans, and 800 g."""
    if not amounts:
        return []
    first, *others = amounts
    kept = [first]
    for other in others:
        between, after = text[kept[-1].end : other.start], text[other.end :]
        if re.search(r"\b(?:or|plus|and|for|in|with|from|as|per)\b|\+", between) and between.strip() != "or":
            break
        container = re.match(rf"\.?\)? ({unit_pattern()})\b", after)
        if first.unit is None and between.strip() in ("", "(") and other.unit:
            unit = container and spellings().get(container[1])
            end = other.end + (container.end() if container and unit else 0)
            kept = [Quantity(first.low, first.high, unit or None, first.start, end), other.times(first.low)]
        elif other.unit and re.search(r"[(/|=]|\bor\b|^ ?$", between):
            is_each = re.match(r"\.? (?:each|per)", after) or first.unit in ("can", "tin", "jar", "package")
            kept.append(other.times(first.low) if is_each and first.dimension == Dimension.COUNT else other)
    return kept


def _name(text: str, amounts: list[Quantity]) -> str | None:
    lower = _ASIDE.sub(lambda aside: " " * len(aside[0]), folded(text))
    for one in amounts:
        lower = lower[: one.start] + " " * (one.end - one.start) + lower[one.end :]
    start = 0
    while opening := _OPENING.match(lower, start):
        start = opening.end()
        container = amounts and re.compile(rf"(?:{unit_pattern()})(?: of)? (?= *[a-z])").match(lower, start)
        if not container or not text[:start].strip() or re.match(r"cloves? +(?:and|or)\b", lower[start:]):
            break
        start = container.end()
    ends = [one.start() for one in _CLAUSE_END.finditer(lower, start)]
    ends = sorted([*ends, *(one.start for one in amounts if one.start > start), len(lower)])
    # "Boneless, skinless chicken" goes on past its comma.
    end = next((end for end in ends if not _DESCRIPTION.fullmatch(lower[start:end].strip())), ends[0])
    shown = "".join(
        own if seen != " " else " " for own, seen in zip(text[start:end], lower[start:end], strict=True)
    )
    return " ".join(shown.split()).strip(" ,:;*.-") or None
