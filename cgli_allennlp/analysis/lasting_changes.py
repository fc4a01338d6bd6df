"""Finds, by their verbs, steps that leave a thing unfit for a later step that uses it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cgli_allennlp.text.syntax import NounPhrase, Parsed, nearest_verb
from cgli_allennlp.text.things import plain_name
from cgli_allennlp.text.words import root
from cgli_allennlp.trip.types import Contradiction, Reason


class _Change(NamedTuple):
    attribute: str
    effect: str
    precondition: str
    causes: frozenset[str]
    # What undoes it, or is as well done to a thing in that state.
    harmless: frozenset[str]
    # If not empty, only these verbs, or these prepositions, need the precondition.
    needed_by: frozenset[str] = frozenset()


def _change(states: str, *verbs: str) -> _Change:
    attribute, effect, precondition = states.split()
    return _Change(attribute, effect, precondition, *(frozenset(some.split(", ")) for some in verbs))


_RUNNING = "use, run, print, type, click, bake, cook, heat, blend, drill, play, watch, boil, brew, iron"
_CHANGES = (
    _change(
        "exist nonexistent existent",
        "discard, throw away, throw out, toss out, dispose, destroy, incinerate, burn, delete, eat, "
        "swallow, use up, pour away, pour out, dump out, compost, recycle, give away",
        "make, create, buy, get, prepare, restore, recover, replace, discard, throw, burn, eat, delete",
    ),
    _change(
        "functional broken functional",
        "break, smash, shatter, ruin",
        "fix, repair, mend, glue, replace, discard, throw, sweep, break, collect, pick, add, sprinkle",
    ),
    _change(
        "power unpowered powered",
        "unplug, disconnect",
        "plug, connect, reconnect",
        f"{_RUNNING}, turn on, switch on, start",
    ),
    _change(
        "running off on",
        "turn off, switch off, shut down, shut off, power off",
        "turn on, switch on, start, restart, preheat, boot, power on",
        _RUNNING,
    ),
    _change(
        "solid fluid solid",
        "melt, dissolve",
        "cool, chill, freeze, harden, set, refrigerate",
        "cut, slice, chop, grate, dice, cube",
    ),
    _change("open closed open", "seal, lock, close, cap", "open, unseal, unlock, uncap, reopen", "into"),
)
_DEFINITE = {"the", "your", "this", "these", "that", "those"}
_PARTLY = {"excess", "extra", "remaining", "leftover", "old", "other", "unused", "used", "unwanted", "first"}
_HEDGES = {
    "not",
    "n't",
    "never",
    "if",
    "unless",
    "can",
    "could",
    "may",
    "might",
    "or",
    "avoid",
    "alternatively",
    "before",
    "otherwise",
    "without",
}


def suspicions(sentences: Sequence[Parsed]) -> Iterator[tuple[str, Contradiction]]:
    """Yields each conflict with the name of its one entity. No model has weighed them yet."""
    for index, sentence in enumerate(sentences):
        for phrase in sentence.noun_phrases:
            if not _is_whole_thing(phrase) or _is_hedged(phrase.token) or not _is_acted_on(phrase.token):
                continue
            for change in _CHANGES:
                if _verbs(phrase.token) & change.causes and (
                    use := _next_use(sentences, index, phrase, change)
                ):
                    reason = Reason(0, change.attribute, change.effect, change.precondition)
                    yield plain_name(phrase, phrase.compound), Contradiction((index, use), reason, 1.0)


def _next_use(sentences: Sequence[Parsed], start: int, thing: NounPhrase, change: _Change) -> int | None:
    for index in range(start + 1, len(sentences)):
        for phrase in sentences[index].noun_phrases:
            if phrase.head != thing.head:
                continue
            # "A new filter" is another one, and "the filter" means that one from then on.
            words = [set(map(root, one.core.lower().split())) for one in (phrase, thing)]
            is_same = words[0] <= words[1] and phrase.determiner in {*_DEFINITE, thing.determiner}
            acts = _verbs(phrase.token) | (
                {phrase.token.head.lower_} if phrase.token.dep_ == "pobj" else set()
            )
            if not is_same or acts & change.harmless:
                return None
            if not _is_hedged(phrase.token) and (not change.needed_by or acts & change.needed_by):
                return index
    return None


def _is_whole_thing(phrase: NounPhrase) -> bool:
    return phrase.determiner in _DEFINITE and _PARTLY.isdisjoint(phrase.text.lower().split())


def _is_hedged(noun: Any) -> bool:
    return any(token.lower_ in _HEDGES for token in noun.doc)


def _is_acted_on(noun: Any) -> bool:
    while noun.dep_ == "conj":
        noun = noun.head
    return noun.dep_ in ("dobj", "nsubjpass") or (
        noun.head.lower_ == "of" and noun.head.head.lemma_ in ("dispose", "all")
    )


def _verbs(noun: Any) -> set[str]:
    """Its verb alone, and with each particle."""
    verb = nearest_verb(noun)
    if verb is None:
        return set()
    lemma = verb.lemma_.lower()
    particles = (child.lower_ for child in verb.rights if child.dep_ in ("prt", "advmod", "prep"))
    return {lemma, *(f"{lemma} {particle}" for particle in particles)}
