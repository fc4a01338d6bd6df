"""Words and their stems, with no language model to load."""

import re
from functools import lru_cache

from cgli_allennlp.host.stubs import statistics_deferred
from cgli_allennlp.text.spelling import standard
from cgli_allennlp.text.word_lists import word_map, word_set

with statistics_deferred():
    from nltk.stem import PorterStemmer

# Combining accents belong to the letter before them.
WORD = re.compile(r"\w[\w\u0300-\u036f]*")

FUNCTION_WORDS = word_set("determiners.articles", "grammar.links")

_IRREGULAR = word_map("nouns.singulars")
_STEMMER = PorterStemmer()


@lru_cache(maxsize=100_000)
def porter_stem(text: str) -> str:
    """Returns Porter's stem of `text`, as ProPara's official scorer computes it."""
    return str(_STEMMER.stem(text))


def root(word: str) -> str:
    """Returns the stem of a lower-case `word` in NFC. An irregular plural gets that of its singular."""
    return porter_stem(_IRREGULAR.get(word) or standard(word))
