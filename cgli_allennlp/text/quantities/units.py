"""The units that a quantity can have, and how they convert."""

from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import pint

from cgli_allennlp.text.word_lists import word_set

MEASURES = word_set("supplies.measures")
_PLURALS = {"leaf": "leaves", "loaf": "loaves", "foot": "feet", "rpm": "rpm"}
_METRIC_ENDINGS = ("gram", "litre", "metre", "celsius")


class Dimension(StrEnum):
    MASS = "[mass]"
    VOLUME = "[volume]"
    LENGTH = "[length]"
    TIME = "[time]"
    TEMPERATURE = "[temperature]"
    DEGREES = "[degrees]"
    SHARE = "[share]"
    SPIN = "[spin]"
    # A bare number, or one of cans, cloves or the like.
    COUNT = "[count]"


AMOUNTS = (Dimension.MASS, Dimension.VOLUME, Dimension.COUNT)


@cache
def _registry() -> Any:
    return pint.UnitRegistry(Path(__file__).with_name("units.txt"))


@cache
def spellings() -> dict[str, str]:
    """Returns the unit's name for each way to write one, with a space between two words."""
    names = {one.replace("_", " "): _registry().get_name(one) for one in _registry()}
    names |= {one: one for one in MEASURES}
    plurals = {_plural(one): name for one, name in names.items() if len(one) > 1}
    return {one: name for one, name in (plurals | names).items() if "delta" not in one and name != "kelvin"}


def _plural(unit: str) -> str:
    return _PLURALS.get(unit) or unit + ("es" if unit.endswith(("ch", "sh", "x", "ss")) else "s")


@cache
def dimension_of(unit: str | None) -> Dimension:
    if unit is None or unit in MEASURES:
        return Dimension.COUNT
    return Dimension(str(_registry().get_dimensionality(unit)))


def converted(value: float, unit: str, to: str) -> float:
    return float(_registry().convert(value, unit, to))


def is_metric(unit: str) -> bool:
    return unit.endswith(_METRIC_ENDINGS)


def written(unit: str, is_plural: bool) -> str:
    """Returns the unit's symbol, or its name if it has none."""
    if dimension_of(unit) == Dimension.TEMPERATURE:
        return f"°{unit[0].upper()}"
    symbol = unit if unit in MEASURES else _registry().get_symbol(unit)
    return _plural(unit) if is_plural and symbol == unit else symbol.replace("_", " ")
