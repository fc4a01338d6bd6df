"""One spelling for what looks the same: macOS stores an accent apart, and web pages have no-break spaces."""

import re
import unicodedata
from itertools import pairwise

_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
# A character with its combining accents, or the letters of a Korean syllable.
_CLUSTER = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a]*", re.DOTALL)


def standard(text: str) -> str:
    return text if text.isascii() else standard_with_origins(text)[0]


def standard_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Also gives, for each character, the range of `text` that it stands for."""
    if text.isascii():
        return text, list(pairwise(range(len(text) + 1)))
    characters: list[str] = []
    origins: list[tuple[int, int]] = []
    for cluster in _CLUSTER.finditer(_WIDE_SPACE.sub(" ", text)):
        composed = unicodedata.normalize("NFC", cluster.group())
        characters.append(composed)
        origins += [cluster.span()] * len(composed)
    return "".join(characters), origins


def upper_first(phrase: str) -> str:
    """Gives a phrase a capital. `str.capitalize` would also lower the rest."""
    return phrase[:1].upper() + phrase[1:]
