"""Warns of text that the English models would misread."""

import logging
import re

from cgli_allennlp.documents.document import Document
from cgli_allennlp.text.word_lists import word_set

logger = logging.getLogger(__name__)

_COMMON = ("imperatives.verbs", "imperatives.objects", "sentences.cut_words", "sentences.openers")
# Where this share of the words is common English, the identifier is not asked: it takes a second to load.
_ENGLISH_SHARE = 0.25
_FEWEST_LETTERS = 15
# Terse English with Latin terms can lose to another language by a few nats. Two foreign sentences win by 40.
_MARGIN = 15
# In Windows-1252, an accented capital and a curly quotation mark can happen to be one valid UTF-8 letter.
_FUSED = re.compile(r"\b[A-Z]+[\u0240-\u02af\u0400-\u07ff]\w*")


def warn_of_language(document: Document, place: str) -> None:
    """Warns if the steps look garbled or are not in English. The warning names `place`."""
    text = " ".join(step.plain.text for step in document.steps)
    if fused := _FUSED.search(f"{document.title} {text}"):
        logger.warning(
            '%s: "%s" looks garbled. If the file is not in UTF-8, save it so.', place, fused.group()
        )
    words = re.findall(r"[^\W\d_]+", text.lower())
    common = sum(word in word_set(*_COMMON) for word in words)
    if sum(map(len, words)) < _FEWEST_LETTERS or common >= _ENGLISH_SHARE * len(words):
        return
    import py3langid

    ranking = py3langid.rank(text)
    language, score = ranking[0]
    if score - dict(ranking)["en"] > _MARGIN:
        logger.warning(
            '%s: this does not look like English (it may be "%s"), and the models read only English.',
            place,
            language,
        )
