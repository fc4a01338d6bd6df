"""Tells commands and narration from other sentences."""

from typing import Any

from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.quantities.quantity import find_quantities
from cgli_allennlp.text.quantities.units import Dimension
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.word_lists import word_set

_MEASURED = (Dimension.MASS, Dimension.VOLUME, Dimension.TEMPERATURE, Dimension.SPIN, Dimension.SHARE)
_PERSONS = word_set("pronouns.masculine", "pronouns.feminine", "pronouns.writer")


def is_command(sentence: Parsed) -> bool:
    """Says whether the sentence tells its reader what to do, with or without "you"."""
    return any(map(_is_command, sentence.tokens))


def gives_direction(sentence: Parsed) -> bool:
    """Also takes a command that the parser misreads, and a protocol's "10 µl of buffer is added"."""
    quantities = find_quantities(sentence.text)
    is_measured = any(one.dimension in _MEASURED and sentence.text[one.start].isdigit() for one in quantities)
    return (
        is_command(sentence) or is_measured or (not is_narration(sentence) and is_imperative(sentence.text))
    )


def is_narration(sentence: Parsed) -> bool:
    """Says whether the sentence tells what a person does, or what anything did in the past."""
    return any(
        token.dep_ == "nsubj"
        and (_is_person(token) or any(verb.tag_ == "VBD" for verb in (token.head, *token.head.children)))
        for token in sentence.tokens
    )


def _is_person(noun: Any) -> bool:
    return noun.lower_ in _PERSONS or (noun.pos_ == "PROPN" and not any(noun.lefts))


def _is_command(verb: Any) -> bool:
    first = verb
    while first.dep_ == "conj":
        first = first.head
    subjects = [
        child for one in (verb, first) for child in one.children if child.dep_.startswith(("nsubj", "expl"))
    ]
    return (
        first.dep_ == "ROOT" and verb.tag_ in ("VB", "VBP") and all(one.lower_ == "you" for one in subjects)
    )
