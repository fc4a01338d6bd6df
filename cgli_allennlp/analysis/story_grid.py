"""Keeps those changes in a story's grid that the grammar of their sentences bears out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cgli_allennlp.analysis.clashes.disposal import says_disposal
from cgli_allennlp.flow.names import head
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Entity
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.word_lists import word_set

_CONSUMING = word_set("checks.consuming")
_SURELY_MADE = 0.9


def said_changes(entity: Entity, parses: Sequence[Parsed]) -> Entity:
    heads = set(map(head, aliases(entity.name)))
    named = [[token for token in parsed.tokens if head(token.text) in heads] for parsed in parses]
    first = next((index for index, tokens in enumerate(named) if tokens), 0)
    is_made = (
        entity.actions[first] == Action.CREATE
        and entity.confidence[first] >= _SURELY_MADE
        and any(
            one.dep_ == "dobj" and not any(word.lower_ == "the" for word in one.lefts) for one in named[first]
        )
    )
    states: list[str] = [ABSENT if is_made else UNKNOWN]
    spans: list[Span | None] = [None]
    for index, tokens in enumerate(named):
        state, span, place = states[-1], spans[-1], entity.states[index + 1]
        if not any(named[index + 1 :]) and any(map(_is_done_away_with, tokens)):
            state, span = ABSENT, None
        elif place not in (ABSENT, UNKNOWN) and any(_goes_to(token, place) for token in tokens):
            state, span = place, entity.spans[index + 1]
        elif (is_made and index == first) or (tokens and entity.actions[index] == Action.MOVE):
            state, span = UNKNOWN, None
        states.append(state)
        spans.append(span)
    return replace(
        Entity.from_states(entity.name, tuple(states)), spans=tuple(spans), confidence=entity.confidence
    )


def _is_done_away_with(noun: Any) -> bool:
    verb = noun.head
    clause = " ".join([verb.lemma_, *(word.text for word in verb.doc[verb.i + 1 : verb.right_edge.i + 1])])
    return noun.dep_ in ("dobj", "nsubjpass") and (verb.lemma_ in _CONSUMING or says_disposal(clause))


def _goes_to(noun: Any, place: str) -> bool:
    """What moves is the verb's object, so Tom is not in the bowl into which he pours the soup."""
    while noun.dep_ == "conj":
        noun = noun.head
    verb = noun.head
    is_moved = noun.dep_ in ("dobj", "nsubjpass") or (
        noun.dep_ == "nsubj" and not any(child.dep_ == "dobj" for child in verb.children)
    )
    return is_moved and any(
        word.dep_ == "pobj"
        and head(word.text) == head(place)
        and word.head.lower_ not in ("from", "of", "with", "for")
        for word in verb.subtree
    )
