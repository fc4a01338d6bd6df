"""Follows each sentence of an article through its revisions, from its first version to its last."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache

from cgli_allennlp.text.list_markers import without_marker
from cgli_allennlp.text.sentences import split_sentences

REVISION_MARK = "## Timestamp::::"

# The share of words that two versions of one sentence have in common, at least.
_SAME_SENTENCE = 0.6
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


@dataclass(frozen=True)
class Revised:
    article: str
    original: str
    revised: str
    # The sentences before and after the original, in its section.
    context: tuple[str, ...] = ()
    after: str = ""


@dataclass
class _Lineage:
    first: Revised
    # Its latest version that outlived a revision. Vandalism seldom does.
    last: str


def revisions(lines: Iterable[str]) -> Iterator[list[str]]:
    current: list[str] | None = None
    for line in lines:
        if line.startswith(REVISION_MARK):
            if current is not None:
                yield current
            current = []
        elif current is not None:
            current.append(line)
    if current is not None:
        yield current


def revised_sentences(article: str, lines: Iterable[str]) -> Iterator[Revised]:
    lineages: dict[str, _Lineage] = {}
    previous: dict[str, None] = {}
    for revision in revisions(lines):
        sections = sections_of(revision)
        current = dict.fromkeys(sentence for section in sections for sentence in section)
        removed = {sentence: sentence.lower().split() for sentence in previous if sentence not in current}
        for section in sections:
            for index, sentence in enumerate(section):
                if sentence in previous:
                    lineages[sentence].last = sentence
                elif sentence not in lineages and (source := _closest(sentence, removed)):
                    lineages[sentence] = lineages[source]
                    del removed[source]
                elif sentence not in lineages:
                    after = "".join(section[index + 1 : index + 2])
                    first = Revised(article, sentence, sentence, tuple(section[:index]), after)
                    lineages[sentence] = _Lineage(first, sentence)
        previous = current
    for sentence in previous:
        lineages[sentence].last = sentence
    for lineage in {id(lineage): lineage for lineage in lineages.values()}.values():
        if lineage.last != lineage.first.original:
            yield replace(lineage.first, revised=lineage.last)


def sections_of(lines: Iterable[str]) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("#"):
            sections.append([])
        else:
            sections[-1] += _sentences(line)
    return sections


@lru_cache(maxsize=8192)
def _sentences(line: str) -> list[str]:
    """Cached, since most lines are the same from one revision to the next."""
    return split_sentences(" ".join(without_marker(html.unescape(_TAG.sub("", line))).split()))


def _closest(sentence: str, removed: dict[str, list[str]]) -> str | None:
    words = sentence.lower().split()
    known, best, best_ratio = set(words), None, _SAME_SENTENCE
    for other, other_words in removed.items():
        # An upper bound that rules out most pairs at little cost.
        if 2 * sum(word in known for word in other_words) >= best_ratio * (len(words) + len(other_words)):
            ratio = SequenceMatcher(None, other_words, words, autojunk=False).ratio()
            if ratio >= best_ratio:
                best, best_ratio = other, ratio
    return best
