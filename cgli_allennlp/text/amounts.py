"""Tells by its shape alone whether a line gives an amount of a thing, as a line of supplies does."""

import re

from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
from cgli_allennlp.text.word_lists import word_set


def _any_of(*lists: str) -> str:
    return "|".join(map(re.escape, sorted(word_set(*lists), key=len, reverse=True)))


_DIGIT = r"[\d\u00bc-\u00be\u2150-\u215e]"
_NUMBER = rf"{_DIGIT}(?:{_DIGIT}|(?:[.,/\u2044]| ?[-\u2013] ?| to | )(?={_DIGIT})){{0,20}}+"
_UNIT = rf"(?!in\b)(?:{_any_of('amounts.units', 'sentences.measures', 'amounts.more_units')})\b\.?"
_OPENING = re.compile(
    rf"\W{{0,6}}(?:(?:about|approx\.?|ca\.?|up to) )?"
    rf"(?:{_NUMBER}|(?:{_any_of('amounts.numbers')}|half|(?:an? )?(?=(?:{_UNIT}) of\b))\b)"
    rf"(?![.):]|st\b|nd\b|rd\b|th\b)(?P<rest>.*)"
)
_CLOSING = re.compile(
    rf"(?P<name>(?:\S+ ){{0,3}}?[^\W\d]\S*?)"
    rf"(?:(?P<mark>[,:]| [-\u2013\u2014(]) ?~?{_NUMBER} ?(?:{_UNIT}|x)?\)?"
    rf"| {_NUMBER} ?{_UNIT}| [x\u00d7] ?\d+)"
    rf"(?:, \w+| \([^()]*\))?"
)
_AMOUNT = re.compile(rf"(?:~|[x\u00d7] ?)?{_NUMBER} ?(?P<unit>{_UNIT}|\u00d7)?")
# What is counted in "30 minutes", "95 °C" and "4 servings" is no thing.
_NO_THING = re.compile(rf"[ -]?(?:[\u00b0\u00ba]|(?:{_any_of('amounts.not_things')})\b(?! \w+ \w+$))")
_ENERGY = re.compile(r"\b(?:kcal|kj|calories|carbs|carbohydrates?)\b", re.IGNORECASE)
_LINE_CHARACTERS = 200
# A line with a full stop that is longer than this is a sentence.
_ITEM_WORDS = 7


def is_quantity(line: str) -> bool:
    """Takes "2 eggs" and "½ cup milk" for quantities, but not "30 minutes" or "1 Mix the dough"."""
    line = " ".join(line[:_LINE_CHARACTERS].lower().split())
    if not (opening := _OPENING.match(line)):
        return False
    rest = opening["rest"].strip()
    is_sentence = line.endswith((".", "!")) and len(rest.split()) > _ITEM_WORDS
    is_named = bool(re.search(r"[^\W\d_]{2}", rest)) and not re.match(r"[-\u2013\u2014] ", rest)
    return is_named and not (is_sentence or _NO_THING.match(rest) or is_plainly_imperative(rest))


def ends_in_amount(line: str) -> bool:
    """Says so of "Flour, 200 g" and "M3 screw x4", but not of "Add water (200 ml)"."""
    found = _CLOSING.fullmatch(" ".join(line[:_LINE_CHARACTERS].lower().split()))
    if not found or (found["mark"] and " " not in found["name"]):
        return found is not None
    return not is_imperative(found["name"])


def is_amount(text: str, *, with_unit: bool = False) -> bool:
    """Says whether `text` is an amount and no more, as a table's cell "125 g" is."""
    found = _AMOUNT.fullmatch(text[:_LINE_CHARACTERS].lower())
    return found is not None and (bool(found["unit"]) or not with_unit)


def is_nutrition(line: str) -> bool:
    return bool(_ENERGY.search(line))
