"""Finds a lower-cased, lemmatised phrase, such as "earth 's crust", in running text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cgli_allennlp.text.english import english
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

_ARTICLES = word_set("determiners.articles")


class _Word(NamedTuple):
    forms: frozenset[str]
    start: int
    end: int


class LemmaIndex:
    """Holds a passage's words, each under its spelling, its lemma and its stem."""

    def __init__(self, passage: Passage) -> None:
        indices, texts = zip(*passage.segments(), strict=True)
        self._segments = {
            index: [
                _Word(_forms(token.lower_, token.lemma_.lower()), token.idx, token.idx + len(token))
                for token in document
                if _counts(token.lower_)
            ]
            for index, document in zip(indices, english(parser=False).pipe(texts), strict=True)
        }

    def find(self, phrase: str) -> tuple[Span, ...]:
        """Returns every occurrence of `phrase`, in order. Articles and punctuation need not match."""
        wanted = _phrase_forms(phrase)
        if not wanted:
            return ()
        return tuple(
            Span(index, words[first].start, words[first + len(wanted) - 1].end)
            for index, words in self._segments.items()
            for first in range(len(words) - len(wanted) + 1)
            if all(forms & words[first + offset].forms for offset, forms in enumerate(wanted))
        )


@lru_cache(maxsize=10_000)
def _phrase_forms(phrase: str) -> tuple[frozenset[str], ...]:
    words: Iterable[str] = (token.lower_ for token in english(parser=False).tokenizer(phrase))
    return tuple(_forms(word, word) for word in words if _counts(word))


def _forms(spelling: str, lemma: str) -> frozenset[str]:
    spelling = spelling.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # The gold lemmas came from an older spaCy. Stems bridge most of the differences.
    return frozenset({spelling, lemma, "root:" + root(spelling)})


def _counts(word: str) -> bool:
    return word not in _ARTICLES and re.search(r"\w", word) is not None
