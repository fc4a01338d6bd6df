"""Words and their stems, with no language model to load."""

import re
from functools import lru_cache

from cgli_allennlp.host.stand_ins import statistics_deferred
from cgli_allennlp.text.spelling import standard

with statistics_deferred():
    from nltk.stem import PorterStemmer

# Combining accents belong to the letter before them.
WORD = re.compile(r"\w[\w\u0300-\u036f]*")

FUNCTION_WORDS = frozenset(
    {"a", "an", "and", "for", "from", "in", "of", "on", "or", "s", "the", "to", "with"}
)
PRONOUNS = frozenset({"it", "its", "that", "their", "them", "these", "they", "this", "those", "which"})

# Endings that the stemmer leaves apart: leaves and leaf, larvae and larva, nuclei and nucleus.
_IRREGULAR = {
    "leaves": "leaf",
    "halves": "half",
    "knives": "knife",
    "loaves": "loaf",
    "teeth": "tooth",
    "feet": "foot",
    "gases": "gas",
    "gasses": "gas",
    "bacteria": "bacterium",
    "fungi": "fungus",
    "nuclei": "nucleus",
    "larvae": "larva",
    "pupae": "pupa",
}

_STEMMER = PorterStemmer()


@lru_cache(maxsize=100_000)
def stem(text: str) -> str:
    return str(_STEMMER.stem(text))


def root(word: str) -> str:
    """What a lower-case word shares with its other forms."""
    return stem(_IRREGULAR.get(word) or standard(word))
