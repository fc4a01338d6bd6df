"""Compares the words for a thing with a line of the list, by their stems."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache

from cgli_allennlp.documents.document import Part
from cgli_allennlp.text.quantities.quantity import find_quantities, folded
from cgli_allennlp.text.quantities.supply_line import SupplyLine, read_supply
from cgli_allennlp.text.quantities.units import Dimension
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import FUNCTION_WORDS, root

Name = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_][^\W_]*(?:\.\d+\w*)?")
_NEXT_NAME = re.compile(r"[,;:()\[\]/&|+]|\. |\b(?:and|or|with|such as|like|e\.g|for|from|of|in)\b")
_NO_KIND = word_set("supplies.no_kind")
_PARTS = frozenset(map(root, word_set("supplies.measures", "supplies.pieces")))
_SAME_SPELLING = 0.82


class Fit(IntEnum):
    """How well some words fit a line. Where several lines fit, the words name the best."""

    NONE = 0
    # "Coconut oil" for "olive oil"
    RIVAL = 1
    # "Garlic powder" for "garlic"
    DERIVED = 2
    # "Garlic" for "garlic powder", or "parmesan" for "parmesan cheese"
    MODIFIER = 3
    # "Sesame oil" for "oil"
    NARROWER = 4
    # "Oil" for "olive oil"
    WIDER = 5
    EXACT = 6


@lru_cache(maxsize=20_000)
def stems(text: str) -> Name:
    # A screw is "M3x8" in one place, and "M3 x 8 mm" in another.
    text = re.sub(r"\b(m[\d.]+) ?[x\u00d7] ?(\d+)(?: ?mm)?", r"\1x\2", folded(text))
    return tuple(root(word) for word in _WORD.findall(text) if word not in FUNCTION_WORDS)


@lru_cache(maxsize=20_000)
def listed_stems(*lists: str) -> frozenset[str]:
    """Returns the stems of the words in these lists of `english.toml`."""
    return frozenset(stems(" ".join(word_set(*lists))))


def kind_words(text: str) -> str:
    """Returns the words that say which thing is meant: "onions" for "2 large chopped onions"."""
    text = folded(text)
    for quantity in reversed(find_quantities(text)):
        if quantity.dimension != Dimension.LENGTH:
            text = f"{text[: quantity.start]} {text[quantity.end :]}"
    *before, last = text.split() or [""]
    kept = (
        word
        for word in before
        if word not in _NO_KIND and not re.fullmatch(r"[\w-]{2,}[^e]ed,?|\w{4,}ly", word)
    )
    return " ".join([*kept, last])


def is_kind_word(word: str) -> bool:
    """Says whether a lower-case word could say which thing is meant, as "other" and "boneless" cannot."""
    return word not in _NO_KIND and not word.endswith("less")


def name_of(text: str) -> Name:
    name = stems(kind_words(text))
    # "Garlic cloves" are garlic, and "egg yolks" are eggs.
    return name[:-1] if len(name) > 1 and name[-1] in _PARTS and name[-1] != root("juice") else name


def using(thing: str) -> str:
    """Returns the sentence by which a model of entailment is asked about a thing."""
    return f"We use {thing}."


def bare_noun(line: SupplyLine) -> str | None:
    """Returns the last word of a name that is one thing's."""
    words = _WORD.findall(folded(line.name or ""))
    # In "1/2 onion minced" the last word is no noun.
    is_one_name = words and FUNCTION_WORDS.isdisjoint(words) and not re.search(r"\w{2}[^e]ed$", words[-1])
    return words[-1] if is_one_name else None


def is_same_word(first: str, second: str) -> bool:
    """Allows for a slip in a long word, as in "broccli"."""
    if first == second or first[:2] != second[:2] or max(len(first), len(second)) < 6:
        return first == second
    return (
        first.isalpha()
        and second.isalpha()
        and SequenceMatcher(None, min(first, second), max(first, second)).ratio() >= _SAME_SPELLING
    )


def _within(words: Iterable[str], others: Sequence[str]) -> bool:
    return all(any(is_same_word(word, other) for other in others) for word in words)


@dataclass(frozen=True)
class Line:
    index: int
    part: Part
    read: SupplyLine
    # The phrases that may name a thing: "salt" and "pepper", or "eggplant" and "aubergine".
    phrases: tuple[str, ...]
    # Those of them that stand before any comma or bracket.
    main: tuple[str, ...]

    @classmethod
    def of(cls, index: int, part: Part, synonyms: Sequence[Sequence[str]] = ()) -> "Line":
        read = read_supply(part.plain.text)
        main = _phrases(read.name or part.plain.text)
        phrases = [*main, *_phrases(part.plain.text)]
        for group in synonyms:
            if any(_within(name_of(one), stems(part.plain.text)) for one in group):
                phrases += map(folded, group)
        return cls(index, part, read, tuple(dict.fromkeys(phrases)), main)

    def fit(self, text: str) -> Fit:
        name, words = name_of(text), stems(" ".join(self.phrases))
        if not name:
            return Fit.NONE
        best = max((_fit(name, name_of(phrase)) for phrase in self.phrases), default=Fit.NONE)
        if best < Fit.WIDER and len(name) > 1 and _within(name, words):
            return Fit.WIDER
        # "Orange" is one of the "juice of 2 oranges", and "lemon zest" comes from "1 lemon".
        if best == Fit.DERIVED and name[-1] in _PARTS:
            return Fit.NARROWER
        return Fit.MODIFIER if best < Fit.MODIFIER and _within(name, stems(self.read.text)) else best


def _phrases(text: str) -> tuple[str, ...]:
    phrases = (kind_words(one.strip()) for one in _NEXT_NAME.split(folded(text)))
    return tuple(one for one in phrases if stems(one))


def _fit(name: Name, listed: Name) -> Fit:
    if not listed:
        return Fit.NONE
    is_wider, is_narrower = _within(name, listed), _within(listed, name)
    if (is_wider and is_narrower) or "".join(name) == "".join(listed):
        return Fit.EXACT
    if is_same_word(name[-1], listed[-1]):
        return Fit.WIDER if is_wider else Fit.NARROWER if is_narrower else Fit.RIVAL
    if is_wider or is_narrower:
        return Fit.MODIFIER if is_wider else Fit.DERIVED
    return Fit.RIVAL if any(_within([word], listed) for word in name) else Fit.NONE
