"""Numbers as writers spell them: "1 1/2", "1½", "2,5", "12,000" and "two"."""

import re
import unicodedata

_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_VALUES: dict[str, float] = {word: value for value, word in enumerate(_WORDS, 1)}
_VALUES |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_PARTS = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "fourth": 1 / 4}

_SIGN = "[\u00bc-\u00be\u2150-\u215e]"
_FRACTION = rf"(?:{_SIGN}|\d ?[/\u2044] ?(?:16|32|[2-68])(?![\d.,]\d|\d))"
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
_WORD = "|".join(_VALUES)
_PART = "|".join(_PARTS)
NUMBER = (
    rf"(?:\d{{1,3}}(?: and |[ -]|(?={_SIGN})){_FRACTION}|{_FRACTION}|{_THOUSANDS}"
    rf"|\d{{1,9}}(?:[.,]\d{{1,9}})?|\.\d{{1,9}}"
    rf"|(?:\d{{1,3}}|{_WORD}) and a half\b|(?:(?:an?|{_WORD})[ -])?(?:{_PART})s?\b|(?:{_WORD})\b)"
)


def value_of(number: str) -> float:
    """Returns the value of a lower-case text that matches `NUMBER`."""
    if whole := re.fullmatch(r"(.+) and a half", number):
        return value_of(whole[1]) + 0.5
    if part := re.fullmatch(rf"(?:(\w+)[ -])?({_PART})s?", number):
        return _VALUES.get(part[1], 1) * _PARTS[part[2]]
    if fraction := re.fullmatch(rf"(\d*?)(?: and |[ -])?({_FRACTION})", number):
        top, _, bottom = unicodedata.normalize("NFKC", fraction[2]).replace("\u2044", "/").partition("/")
        return int(fraction[1] or 0) + int(top) / int(bottom)
    if re.fullmatch(_THOUSANDS, number):
        return float(number.replace(",", ""))
    return _VALUES.get(number) or float(number.replace(",", "."))
