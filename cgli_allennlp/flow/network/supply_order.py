"""Sorts a list of supplies as most writers do: by where the steps first take each line.

The order tells the model which of two sugars a step means. It is worked out from the words alone, so that
shuffling a list changes no answer.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from cgli_allennlp.flow import names
from cgli_allennlp.text.words import FUNCTION_WORDS, root

_WORD_OR_NUMBER = re.compile(r"[\d/.]*\d|[^\W\d]+|[,.;:]")
_BETWEEN_THINGS = frozenset({",", ".", ";", ":", "and", "with"})
# "The first five ingredients" makes the order part of the meaning.
_COUNTS_LINES = re.compile(r"\b(?:first|next|last) \w+ (?:\w+ )?ingredients")
_LONGEST_PHRASE = 5


def order_of_use(lines: Sequence[str], sentences: Sequence[str]) -> list[int]:
    text = " ".join(sentences).lower()
    if _COUNTS_LINES.search(text):
        return list(range(len(lines)))
    said = _tokens(text)
    places = [_places(line, said) for line in lines]
    # The best matches come first, and no two lines take the same words while there are others.
    offers = sorted(
        (-fit, at, lines[index], index) for index, own in enumerate(places) for at, fit in own.items()
    )
    ranks: dict[int, int] = {}
    for _, at, _, index in offers:
        if index not in ranks and at not in ranks.values():
            ranks[index] = at
    unnamed = next((at for at, word in enumerate(said) if word == root("ingredients")), len(said))
    for index, own in enumerate(places):
        ranks.setdefault(index, min(own, default=unnamed))
    return sorted(ranks, key=lambda index: (ranks[index], lines[index], index))


def _tokens(text: str) -> list[str]:
    words = _WORD_OR_NUMBER.findall(text.lower())
    return [
        word if word in _BETWEEN_THINGS else root(word)
        for word in words
        if word in _BETWEEN_THINGS or word not in FUNCTION_WORDS
    ]


def _places(line: str, said: list[str]) -> dict[int, int]:
    """Takes the line's last word that the steps have. Returns its places, and how well each fits."""
    own = set(_tokens(line)) - _BETWEEN_THINGS
    name = next((stem for stem in names.stems(names.supply_name(line))[::-1] if stem in said), None)
    return {at: _fit(said, at, own) for at, word in enumerate(said) if word == name}


def _fit(said: list[str], at: int, own: set[str]) -> int:
    """Counts the line's words just before a place, as in "1/2 cup brown sugar"."""
    before = said[max(at - _LONGEST_PHRASE, 0) : at][::-1]
    return len(list(takewhile(own.__contains__, before)))
