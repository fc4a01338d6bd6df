"""Compares the names of things by their stems, and reads the amounts that stand before them."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache
from itertools import takewhile

from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_list, word_set
from cgli_allennlp.text.words import FUNCTION_WORDS, root

DEFINITE = word_set("determiners.definite", "determiners.distant", "determiners.possessive")
FRESH = word_set("amounts.fresh")
PORTIONS = word_set("amounts.portions")
REMAINDERS = word_set("amounts.remainders")
WHOLES = word_set("amounts.wholes")
REGIONS = word_set("amounts.regions")
PRONOUNS = word_set("results.pronouns")
NUMBER_ORDER = word_list("amounts.numbers")
NUMBERS = frozenset(NUMBER_ORDER)
UNITS = word_set("amounts.units")

_AMOUNT_WORDS = DEFINITE | FRESH | PORTIONS | REMAINDERS | WHOLES | NUMBERS | UNITS | {"of"}
_LETTERS = re.compile(r"[^\W\d_][^\W_]*")
_ASIDE = re.compile(r"\([^()]*\)")
_AMOUNT_CHARACTERS = 60
_OTHER = frozenset({"fresh", "new", "other"})
_PHRASE_WORDS = 4
_SAME_SPELLING = 0.82


@lru_cache(maxsize=20_000)
def stems(text: str) -> tuple[str, ...]:
    """Returns the stems of a phrase's words, without its numbers, articles and prepositions."""
    return tuple(root(word) for word in _LETTERS.findall(text.lower()) if word not in FUNCTION_WORDS)


def head(text: str) -> str:
    """Returns the stem of a phrase's last word, which says what kind of thing it names."""
    return (stems(text) or (text.lower(),))[-1]


def is_amount(word: str) -> bool:
    """Says whether `word` is a number, a unit, a determiner or another word that opens a mention."""
    return word.lower() in _AMOUNT_WORDS or not word[0].isalpha()


def supply_name(line: str) -> str:
    """Returns a supply's line without its amount and its preparation: "onions" for "2 cups onions, diced"."""
    for part in re.split(r",\s|;|\s[-\u2013\u2014]\s", _ASIDE.sub(" ", line)):
        words = part.split()
        skipped = len(list(takewhile(lambda word: is_amount(word.rstrip(".") or word), words)))
        if words[skipped:]:
            return " ".join(words[skipped:])
    return line.strip()


def amount_words(instructions: Instructions, span: Span) -> list[str]:
    """Returns the articles and amounts before a mention, in lower case: "half", "of" and "the"."""
    before = instructions.sentences[span.sentence][max(span.start - _AMOUNT_CHARACTERS, 0) : span.start]
    words = re.findall(r"[^\s,;:*_`\[\]]+|[,;:]", before.lower())
    nearest_first = takewhile(lambda word: word not in {",", ";", ":", "in"} and is_amount(word), words[::-1])
    return list(nearest_first)[::-1]


def is_fresh(instructions: Instructions, span: Span) -> bool:
    """Says whether the writer brings in another one, as with "a bowl" or "the new filter"."""
    before, own = amount_words(instructions, span), instructions.text(span).lower().split()
    return bool(FRESH.intersection(own[:-1]) or (FRESH.intersection(before) and DEFINITE.isdisjoint(before)))


def is_another(instructions: Instructions, span: Span) -> bool:
    """Also finds "the other pipe" and "new collection tube", where the mention may be only the last word."""
    words = instructions.sentences[span.sentence][: span.end].lower().split()[::-1]
    phrase = takewhile(lambda word: word in _OTHER or word not in FUNCTION_WORDS, words[:_PHRASE_WORDS])
    return is_fresh(instructions, span) or not _OTHER.isdisjoint(phrase)


def is_portion(instructions: Instructions, span: Span) -> bool:
    """Says whether the writer takes only some, as with "half of the dough" or "2 cups of stock"."""
    before, own = amount_words(instructions, span), instructions.text(span).lower().split()
    is_measured = any(word in NUMBERS or word in UNITS or not word[0].isalpha() for word in before)
    is_counted_whole = before[:1] == ["the"] and "of" not in before
    return bool(PORTIONS.intersection([*before, *own[:-1]])) or (is_measured and not is_counted_whole)


def is_among(stem: str, others: Collection[str]) -> bool:
    """Says whether a stem is one of the others, or a long one that is misspelt: "broccli"."""
    return stem in others or (
        len(stem) > 5 and bool(get_close_matches(stem, list(others), 1, _SAME_SPELLING))
    )


def names_same_thing(first: str, second: str) -> bool:
    """Says whether two names agree: "oil" is "olive oil", but "sesame oil" is not."""
    words = set(stems(first)), set(stems(second))
    return head(first) == head(second) and (words[0] <= words[1] or words[1] <= words[0])


def is_listed(instructions: Instructions, name: str) -> bool:
    """Says whether a name agrees with that of any line of the list of supplies."""
    return any(names_same_thing(name, supply_name(line)) for line in instructions.supplies)
