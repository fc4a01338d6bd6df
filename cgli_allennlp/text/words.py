"""Words and their stems, with no language model to load."""

import re
from functools import lru_cache

from nltk.stem import PorterStemmer

# Combining accents belong to the letter before them.
WORD = re.compile(r"\w[\w\u0300-\u036f]*")

_STEMMER = PorterStemmer()


@lru_cache(maxsize=100_000)
def stem(text: str) -> str:
    return str(_STEMMER.stem(text))
