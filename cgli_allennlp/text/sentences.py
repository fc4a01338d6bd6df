"""Splits running text into sentences, and keeps their offsets.

General splitters cut instructions badly: they end a sentence at "1 Tbsp." and run on past "tube A.".
"""

import re
from itertools import pairwise

from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.word_lists import word_set

_STOP = re.compile(
    r"(?<![.!?\u2026\u3002])([.!?\u2026\u3002]++)([\"')\]\u201d\u2019*_]*+)\s+|(?:<br ?/?>\s*)+"
)
_LAST_WORD = re.compile(r"[^\W\d_]+(?:\.[^\W\d_]+)*$")
_FIRST_WORD = re.compile(r"\W*(\w*)")
_TEMPERATURE = re.compile(r"(?:\d\d|[°º]|degrees)\s?[CFK]$")
_OPEN_BRACKET = re.compile(r"\([^()]*$")
_CLOSING_BRACKET = re.compile(r"[^()]*(?<!\s\d)\)")
# How much of the text on each side of a stop is looked at.
_REACH = 80


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each sentence. Only white space lies between them."""
    starts = [0]
    for stop in _STOP.finditer(text):
        if not stop[1] or _ends_sentence(text, stop, starts[-1]):
            starts.append(stop.end())
    pieces = ((start, text[start:end]) for start, end in pairwise([*starts, len(text)]))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def split_sentences(text: str) -> list[str]:
    """Returns the sentences of `text`."""
    return [text[start:end] for start, end in sentence_ranges(text)]


def _ends_sentence(text: str, stop: re.Match[str], start: int) -> bool:
    before, after = (
        text[max(start, stop.start() - _REACH) : stop.start()],
        text[stop.end() : stop.end() + _REACH],
    )
    following = _FIRST_WORD.findall(after)[0]
    if _OPEN_BRACKET.search(before) and _CLOSING_BRACKET.match(after) and not stop[2]:
        return False
    writes_lower_case = text[start : start + _REACH].lstrip()[:1].islower()
    last = _LAST_WORD.search(before) if stop[1] == "." and not stop[2] else None
    word = last.group().lower() if last else ""
    if word in word_set("sentences.leading_abbreviations"):
        return False
    is_unit = word in word_set("sentences.units") or _TEMPERATURE.search(before)
    if is_unit or word in word_set("sentences.measures") or len(word) == 1:
        if following[:1].isupper():
            is_letter = len(word) == 1 and word not in word_set("sentences.measures")
            is_name = not (is_unit and following[1:].islower())
            return not is_name or _opens_sentence(after) or (is_letter and is_imperative(f"{after}."))
        # The next item of a list may run on in the same line: "Wait 5 min. 2. Bake."
        return bool(re.match(r"\d+[.)]\s+[A-Z]", after)) or (writes_lower_case and _instructs(after))
    if following[:1].islower():
        return stop[1] in (".", "!", "?") and not stop[2] and (writes_lower_case or _opens_sentence(after))
    return True


def _opens_sentence(text: str) -> bool:
    return _FIRST_WORD.findall(text)[0].lower() in word_set("sentences.openers") or _instructs(text)


def _instructs(text: str) -> bool:
    """The full stop is left off, since "1 tbsp. butter." ends in one too."""
    return is_imperative(re.split(r"[.!?]", text)[0])
