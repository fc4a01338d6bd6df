"""One spelling of a text, so that no answer depends on capitals, fractions or a list's order."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.flow.network.supply_order import order_of_use
from cgli_allennlp.flow.types import Flow, Instructions
from cgli_allennlp.text.spans import Span

_WORD = re.compile(r"\w+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")


def canonical_text(text: str) -> Rewritten:
    """Returns `text` with a capital only at its start, and with "1 1/2" for "1½"."""
    characters, origins = [], []
    for index, character in enumerate(text):
        if _FRACTION.match(character):
            spelt = " " * text[index - 1 : index].isdigit() + unicodedata.normalize("NFKC", character)
        else:
            spelt = character.lower()[0] if index else character.upper()[0]
        characters.append(spelt.replace("\u2044", "/"))
        origins += [(index, index + 1)] * len(spelt)
    return Rewritten("".join(characters), tuple(origins))


class AsWritten:
    """Shows a model the text as it is, which is how those of earlier releases were trained."""

    def __init__(self, written: Instructions) -> None:
        self.seen = written

    def as_seen(self, flow: Flow) -> Flow:
        return flow

    as_written = as_seen


class Canonical:
    """Moves a graph from the `written` instructions to the `seen` ones, and back."""

    def __init__(self, written: Instructions) -> None:
        self.written = written
        self._sentences = list(map(canonical_text, written.sentences))
        sentences = tuple(one.text for one in self._sentences)
        # The space keeps a line from getting a capital.
        lines = [canonical_text(f" {line}").text[1:] for line in written.supplies]
        self._order = order_of_use(lines, sentences)
        supplies = tuple(lines[index] for index in self._order)
        self.seen = Instructions(sentences, supplies, canonical_text(written.title).text, written.sections)

    def as_seen(self, flow: Flow) -> Flow:
        def offset(sentence: int, written: int) -> int:
            return bisect_left([one[0] for one in self._sentences[sentence].origins if one], written)

        ranks = sorted(range(len(self._order)), key=self._order.__getitem__)
        return _moved(flow, self.seen, offset, ranks)

    def as_written(self, flow: Flow) -> Flow:
        def offset(sentence: int, seen: int) -> int:
            later = self._sentences[sentence].original_range(seen, seen + 1)
            return later[0] if later else len(self.written.sentences[sentence])

        text = " ".join((*self.written.sentences, *self.written.supplies))
        words = set(_WORD.findall(text))
        # As in "the PCR mix". A text that is all in capitals says nothing about any one word.
        acronyms = {
            one.lower(): one
            for one in sorted(words)
            if one[1:] != one[1:].lower() and one.lower() not in words
        }

        def spelt(name: str) -> str:
            return (
                name
                if text.isupper()
                else _WORD.sub(lambda word: acronyms.get(word[0].lower(), word[0]), name)
            )

        gaps = (
            replace(
                gap,
                candidates=tuple(replace(one, text=spelt(one.text)) for one in gap.candidates),
                readings=tuple(map(spelt, gap.readings)),
            )
            for gap in flow.gaps
        )
        return _moved(replace(flow, gaps=tuple(gaps)), self.written, offset, self._order)


def _moved(flow: Flow, text: Instructions, offset: Callable[[int, int], int], lines: Sequence[int]) -> Flow:
    def span(old: Span) -> Span:
        start = offset(old.sentence, old.start)
        return Span(old.sentence, start, max(offset(old.sentence, old.end), start + 1))

    def supplies(old: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(lines[index] for index in old))

    actions = flow.actions and tuple(
        replace(
            one, span=span(one.span), supplies=supplies(one.supplies), place=one.place and span(one.place)
        )
        for one in flow.actions
    )
    mentions = flow.mentions and tuple(
        replace(one, span=span(one.span), supplies=supplies(one.supplies)) for one in flow.mentions
    )
    gaps = tuple(replace(one, offset=offset(one.sentence, one.offset)) for one in flow.gaps)
    return replace(flow, instructions=text, actions=actions, mentions=mentions, gaps=gaps)
