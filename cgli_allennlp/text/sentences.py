"""Splits running text into sentences, and keeps their offsets."""

import re
from itertools import pairwise

from cgli_allennlp.text.english import sentencizer
from cgli_allennlp.text.spelling import standard_with_origins

# Units and short forms that spaCy's tokenizer does not know.
_ABBREVIATION = re.compile(
    r"\b(?:approx|tbsp?|tsp|oz|lbs?|min|hrs?|sec|fig|no|pkg|qt|pt|etc|temp|in|ft|deg)\.$", re.I
)
# The tokenizer takes the full stop of "Heat to 350 F. Bake." for an initial's.
_AFTER_UNIT = re.compile(r"(?:\d\s?°?\s?[CFKgLm]|degrees [CF]|°[CF])\.\s+(?=[A-Z])")
_AFTER_BREAK = re.compile(r"(?:<br ?/?>\s*)+")
_OPENING = "\"'([\u201c\u2018"


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence. Only white space lies between them."""
    spelt, origins = standard_with_origins(text)
    return [(origins[start][0], origins[end - 1][1]) for start, end in _ranges(spelt)]


def _ranges(text: str) -> list[tuple[int, int]]:
    starts = {0, *(mark.end() for pattern in (_AFTER_UNIT, _AFTER_BREAK) for mark in pattern.finditer(text))}
    if re.search(r"[.!?\u2026\u3002]\S*\s+\S", text):
        for sentence in sentencizer()(text).sents:
            start = sentence.start_char
            # The rules leave an opening quotation mark with the sentence before.
            while start and text[start - 1] in _OPENING:
                start -= 1
            start += len(text[start:]) - len(text[start:].lstrip())
            goes_on = not text[start : start + 1].isupper() and _ABBREVIATION.search(
                text[max(start - 12, 0) : start].rstrip()
            )
            if text[start - 1 : start].isspace() and not goes_on:
                starts.add(start)
    ranges = []
    for start, end in pairwise([*sorted(starts), len(text)]):
        piece = text[start:end]
        if piece.strip():
            ranges.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return ranges


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_ranges(text)]
