"""The bullets and numbers that open the items of a list."""

import re
import unicodedata
from typing import NamedTuple

from cgli_allennlp.text.word_lists import word_set

_NUMBER = r"\d{1,3}(?:\.\d{1,3})*"
_DASH = r"[\u2013\u2014-]"
_CHECK_BOX = r"(?:\[[ xX]\]\s+|[\u2610-\u2612\u25a2]\s*)"
# The private-use characters are Word's bullets, as a PDF holds them.
_BULLET = re.compile(
    rf"\s*(?:[-*+\u2013\u2014\u00b7](?:\s+|$)|[\u2022\u25e6\u25aa\u25cf\u25cb\u25a0\u2023\uf0b7\uf0a7]\s*"
    rf"|-(?=[A-Za-z]{2})|(?={_CHECK_BOX})){_CHECK_BOX}?"
)
STEP_NUMBER = re.compile(
    rf"\s*(?i:step)\s*#?({_NUMBER}[a-z]?)(?: of \d+)?(?:\s*(?:[:.)]|{_DASH})(?!\d)\s*|\s*$|\s+(?=[A-Z]))"
)
# "E. coli" is a name, and not item E.
_PUNCTUATED = re.compile(
    rf"\s*(?![A-Z]\. [a-z])\(?({_NUMBER}[a-z]?|[a-zA-Z]|[ivx]{{2,4}}|[IVX]{{2,4}})(?:\.?\)|\.)"
    rf"(?:\s+|$|(?<=\d[.)])(?=[^\W\d_]{{2}})){_CHECK_BOX}?"
)
# Numbers on keys, as in chat messages, and numbers in circles.
_KEYCAP = re.compile(r"\s*(?:(\d)\ufe0f?\u20e3|([\u2460-\u249b\u2776-\u2793\U0001f51f]))[.)]?\s*")
# A quantity looks like this too, so the word after it decides.
_DOTTED = re.compile(r"\s*([1-9]\d?(?:\.\d{1,2})+)\s+(?=([A-Z][A-Za-z]+))")


class ListMarker(NamedTuple):
    """Holds the bullet or the number that opens a line."""

    # Where the item's own text starts.
    end: int
    # Its number or letter. A bullet has none.
    label: str | None


def list_marker(line: str) -> ListMarker | None:
    """Returns the bullet or the number that opens `line`, or None if it has none."""
    if found := STEP_NUMBER.match(line) or _PUNCTUATED.match(line):
        return ListMarker(found.end(), found[1])
    if found := _KEYCAP.match(line):
        return ListMarker(found.end(), found[1] or str(int(unicodedata.numeric(found[2], 10))))
    if (found := _DOTTED.match(line)) and found[2].lower() not in word_set(
        "sentences.measures", "sentences.units"
    ):
        return ListMarker(found.end(), found[1])
    found = _BULLET.match(line)
    return ListMarker(found.end(), None) if found else None


def without_marker(line: str) -> str:
    """Returns `line` without its bullet or number."""
    marker = list_marker(line)
    return (line[marker.end :] if marker else line).strip()
