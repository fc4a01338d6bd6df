"""Normalizes text to NFC, since macOS stores an accent apart, and replaces no-break spaces."""

import re
import unicodedata
from itertools import pairwise

_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
# A character with its combining accents, or the letters of a Korean syllable.
_CLUSTER = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a]*", re.DOTALL)


def standard(text: str) -> str:
    """Returns `text` in NFC, with a plain space for each no-break or wide one."""
    return text if text.isascii() else standard_with_origins(text)[0]


def standard_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Returns `text` in NFC, with the range of `text` that each character stands for."""
    if text.isascii():
        return text, list(pairwise(range(len(text) + 1)))
    characters: list[str] = []
    origins: list[tuple[int, int]] = []
    for cluster in _CLUSTER.finditer(_WIDE_SPACE.sub(" ", text)):
        composed = unicodedata.normalize("NFC", cluster.group())
        characters.append(composed)
        origins += [cluster.span()] * len(composed)
    return "".join(characters), origins


def is_blank(text: str) -> bool:
    """Says whether a reader sees nothing, as in a text of spaces, soft hyphens and zero-width marks."""
    return all(unicodedata.category(character)[0] in "CMZ" for character in text)


def upper_first(phrase: str) -> str:
    """Gives a phrase a capital. `str.capitalize` would also lower the rest."""
    return phrase[:1].upper() + phrase[1:]
