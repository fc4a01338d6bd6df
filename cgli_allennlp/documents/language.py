"""Notices text that the English models would misread."""

import re
from collections.abc import Iterator

from cgli_allennlp.documents.document import Document, Unread
from cgli_allennlp.text.word_lists import word_set

_COMMON = ("grammar.function_words", "grammar.links", "imperatives.clause_openers", "imperatives.adverbs")
# Where this share of the words is common English, the identifier is not asked: it takes a second to load.
_ENGLISH_SHARE = 0.2
_FEWEST_LETTERS = 15
# Terse English with Latin terms can lose to another language by a few nats. Two foreign sentences win by 40.
_MARGIN = 15
# In Windows-1252, an accented capital and a curly quotation mark can happen to be one valid UTF-8 letter.
_FUSED = re.compile(r"\b[A-Z]+[\u0240-\u02af\u0400-\u07ff]\w*")


def language_doubts(document: Document) -> Iterator[Unread]:
    """Says so if the steps look garbled, or are not in English."""
    for part in document.parts:
        if fused := _FUSED.search(part.text):
            message = f'"{fused.group()}" looks garbled. If the file is not in UTF-8, save it so.'
            yield Unread(message, *part.position(fused.start()))
            break
    if language := _foreign_language(" ".join(step.plain.text for step in document.steps)):
        message = (
            f'This does not look like English (it may be "{language}"), and only English can be checked.'
        )
        yield Unread(message, *document.steps[0].position(0))


def _foreign_language(text: str) -> str | None:
    words = re.findall(r"[^\W\d_]+", text.lower())
    common = sum(word in word_set(*_COMMON) for word in words)
    if sum(map(len, words)) < _FEWEST_LETTERS or common >= _ENGLISH_SHARE * len(words):
        return None
    import py3langid

    ranking = py3langid.rank(text)
    language, score = ranking[0]
    return language if score - dict(ranking)["en"] > _MARGIN else None
