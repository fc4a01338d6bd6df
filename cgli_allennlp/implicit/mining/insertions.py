"""Picks out the revisions that only insert a reference to something that was mentioned before."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.mining.histories import Revised
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze, title_of
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.syntax import Parsed, parse
from cgli_allennlp.text.words import WORD

_TOKEN = re.compile(r"\w+(?:['\u2019-]\w+)*|[^\w\s]")
_FUNCTION_TAGS = {"DET", "ADP", "PUNCT"}


@dataclass(frozen=True)
class Mined:
    source: Revised
    cloze: Cloze
    reference: str
    # Everything that was inserted, and where it goes in the original.
    insertion: str
    offset: int
    # In sentences, to the closest antecedent.
    distance: int
    mentions: int


def insertions(original: str, revised: str) -> Iterator[tuple[int, int, int]]:
    """Each way to see the revision as one short insertion: its offset in the original, and its range."""
    old, new = list(_TOKEN.finditer(original)), list(_TOKEN.finditer(revised))
    size = len(new) - len(old)
    # Punctuation may stand on both sides of the words.
    if not old or not 0 < size <= MOST_WORDS + 2:
        return
    before, after = ([token.group().lower() for token in tokens] for tokens in (old, new))
    for first in range(len(old) + 1):
        word_count = sum(token[0].isalnum() for token in after[first : first + size])
        if 0 < word_count <= MOST_WORDS and after[:first] + after[first + size :] == before:
            yield old[first - 1].end() if first else 0, new[first].start(), new[first + size - 1].end()


def mined_reference(pair: Revised, coreference: Coreference) -> Mined | None:
    places = list(insertions(pair.original, pair.revised))
    # Underscores would be taken for the gap.
    if not places or "___" in pair.revised:
        return None
    # A heading that was joined to the line after it is no insertion.
    heading = WORD.findall("".join(pair.context[-1:]).lower())
    if any(WORD.findall(pair.revised[start:end].lower()) == heading for _, start, end in places):
        return None
    parsed, last = parse(pair.revised), len(pair.context)
    # An insertion with a verb or an adverb alone is no reference, so its context need not be parsed.
    nouns = [parsed.start(token) for token in parsed.tokens if token.pos_ in ("NOUN", "PROPN", "PRON")]
    if not any(start <= noun < end for _, start, end in places for noun in nouns):
        return None
    for chain in coreference.chains([*pair.context, pair.revised]):
        for count, mention in enumerate(chain[1:], 1):
            for offset, start, end in places:
                if mention.sentence == last and _is_all_but_function_words(parsed, mention, start, end):
                    reference = pair.revised[mention.start : mention.end]
                    cloze = Cloze(
                        pair.revised[: mention.start],
                        pair.revised[mention.end :],
                        " ".join(pair.context),
                        title_of(pair.article),
                        pair.after,
                        len(reference.split()),
                    )
                    distance = last - chain[count - 1].sentence
                    return Mined(pair, cloze, reference, pair.revised[start:end], offset, distance, count)
    return None


def _is_all_but_function_words(parsed: Parsed, mention: Span, start: int, end: int) -> bool:
    is_inside_word = parsed.text[: mention.start].endswith("-")
    return (
        not is_inside_word
        and start <= mention.start
        and mention.end <= end
        and all(
            token.pos_ in _FUNCTION_TAGS
            for token in parsed.tokens
            if start <= parsed.start(token) < end and not mention.start <= parsed.start(token) < mention.end
        )
    )
