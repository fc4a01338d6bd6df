"""A list's markers as documents have them, where a bare number may open a step: "1 Mix the dough"."""

import re

from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
from cgli_allennlp.text.list_markers import ListMarker, list_marker

_BARE_NUMBER = re.compile(r"\s*(\d{1,3})(?:\s*[:\u2013\u2014-])?\s+(?=[A-Z]\S*\s+\S)")


def item_marker(line: str) -> ListMarker | None:
    if marker := list_marker(line):
        return marker
    found = _BARE_NUMBER.match(line)
    return ListMarker(found.end(), found[1]) if found and _is_sentence(line[found.end() :]) else None


def item_text(line: str) -> str:
    marker = item_marker(line)
    return (line[marker.end :] if marker else line).strip()


def _is_sentence(text: str) -> bool:
    return is_plainly_imperative(text) or (text.rstrip().endswith(".") and is_imperative(text))
