"""Finds where entities are named, by stems alone, so that prediction needs no parser."""

from typing import NamedTuple

from cgli_allennlp.text.passage import Passage, aliases
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.words import FUNCTION_WORDS, WORD, root


class Mentions(NamedTuple):
    """Holds the places where one entity is named, wholly or in part."""

    # The words of each place where a whole alias stands.
    whole: list[Span]
    # Other words that belong to an alias, such as "vapor" for "water vapor".
    partial: list[Span]


def find_mentions(passage: Passage) -> list[Mentions]:
    """Returns the mentions of each entity of `passage`."""
    segments = [_words(index, text) for index, text in passage.segments()]
    return [_mentions(name, segments) for name in passage.entities]


def absent_names(passage: Passage) -> list[str]:
    """Returns the names of the entities of which the passage has not one word."""
    found = zip(passage.entities, find_mentions(passage), strict=True)
    return [name for name, mentions in found if _words(0, name) and not any(mentions)]


def _mentions(name: str, segments: list[list[tuple[str, Span]]]) -> Mentions:
    phrases = [[form for form, _ in _words(0, alias)] for alias in aliases(name)]
    known = {form for phrase in phrases for form in phrase}
    whole: set[Span] = set()
    named: set[Span] = set()
    for words in segments:
        for first, (form, span) in enumerate(words):
            if form not in known:
                continue
            named.add(span)
            for phrase in phrases:
                run = words[first : first + len(phrase)]
                if [form for form, _ in run] == phrase:
                    whole.update(span for _, span in run)
    return Mentions(sorted(whole), sorted(named - whole))


def _words(index: int, text: str) -> list[tuple[str, Span]]:
    return [
        (root(spelling), Span(index, *word.span()))
        for word in WORD.finditer(text)
        if (spelling := word.group().lower()) not in FUNCTION_WORDS
    ]
