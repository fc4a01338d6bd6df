"""Cuts the data sets' noun phrases down to mentions, which have no articles, amounts or clauses."""

import re
from collections.abc import Iterator

from cgli_allennlp.flow import names
from cgli_allennlp.text.spans import Span

_WORD = re.compile(r"[^\s,()]+")
_CLAUSE = re.compile(r"\s(?:with|for|in|into|over|on|from|set|coated|dipped|lined|to)\s|\s\(")
_CONJUNCTION = re.compile(r",? (?:and|or) |, ")


def mention_spans(sentence: str, span: Span, is_tool: bool) -> Iterator[Span]:
    """Yields "salt" and "pepper" for "the salt and pepper", and "dish" for "the bottom of a 9-inch dish"."""
    start, end = _without_of(sentence, span.start, span.end, is_tool)
    if clause := _CLAUSE.search(sentence, _after_amounts(sentence, start, end), end):
        end = clause.start()
    is_one = is_tool or names.head(sentence[start:end]) == names.head("mixture")
    for joint in () if is_one else _CONJUNCTION.finditer(sentence, start, end):
        yield from _trimmed(sentence, Span(span.sentence, start, joint.start()))
        start = joint.end()
    yield from _trimmed(sentence, Span(span.sentence, start, end))


def _without_of(sentence: str, start: int, end: int, is_tool: bool) -> tuple[int, int]:
    while (middle := sentence.find(" of ", start, end)) > start:
        word = sentence[start:middle].split()[-1].lower()
        if names.is_amount(word) or word in names.REGIONS:
            start = middle + len(" of ")
        else:
            # It is "a pot of water", or "cream of tartar".
            return start, middle if is_tool else end
    return start, end


def _after_amounts(sentence: str, start: int, end: int) -> int:
    """Skips a leading amount, and everything up to the last size, as in "a greased 9 x 13 inch pan"."""
    words = list(_WORD.finditer(sentence, start, end))
    sizes = [index for index, word in enumerate(words[:-1]) if any(map(str.isdigit, word[0]))]
    for word in words[max(sizes, default=0) :]:
        if word is words[-1] or not names.is_amount(word[0].rstrip(".") or word[0]):
            return word.start()
    return end


def _trimmed(sentence: str, span: Span) -> Iterator[Span]:
    start = _after_amounts(sentence, span.start, span.end)
    text = sentence[start : span.end].rstrip(" .,;)")
    if text and text.lower().split()[-1] not in names.REGIONS:
        yield Span(span.sentence, start, start + len(text))
