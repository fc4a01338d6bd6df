"""Tells commands and narration from other sentences."""

from typing import Any

from cgli_allennlp.text.syntax import Parsed


def is_command(sentence: Parsed) -> bool:
    """Says whether the sentence tells its reader what to do, with or without "you"."""
    return any(map(_is_command, sentence.tokens))


def is_narration(sentence: Parsed) -> bool:
    """Says whether the sentence tells, in the past tense, what its subject did."""
    return any(
        token.dep_ == "nsubj" and any(verb.tag_ == "VBD" for verb in (token.head, *token.head.children))
        for token in sentence.tokens
    )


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
