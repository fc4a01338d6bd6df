"""Tells from its first words whether a line is an instruction, without loading a parser."""

import re

from cgli_allennlp.text.word_lists import word_set

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|[,:]")
_OPENING_CHARACTERS = 200


def is_imperative(text: str) -> bool:
    """Takes "Mix well", "Then gently fold it in" and "In a bowl, beat the eggs" for instructions."""
    words = _WORD.findall(text[:_OPENING_CHARACTERS].lower().replace("\u2019", "'"))
    if _opens_with_verb(words):
        return True
    if not words or words[0] not in word_set("imperatives.clause_openers"):
        return False
    return any(_opens_with_verb(words[index:]) for index, word in enumerate(words) if word == ",")


def _opens_with_verb(words: list[str]) -> bool:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in word_set("imperatives.verbs"):
            return following != ":"
        if word in word_set("imperatives.noun_verbs"):
            return following in word_set("imperatives.objects")
        if not (word in word_set("imperatives.adverbs") or word.endswith("ly") or word in ",:"):
            break
    return False
