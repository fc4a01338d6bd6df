"""Suspects the things that are needed while they are off, unplugged, sealed, broken or melted."""

import re
from collections.abc import Iterator, Sequence

from cgli_allennlp.analysis.clashes.suspicion import Suspicion
from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Mention, MentionKind
from cgli_allennlp.flow.verbs import has_verb, is_hedged, verb_stem
from cgli_allennlp.text.conflicts import Contradiction, Reason
from cgli_allennlp.text.word_lists import word_list, word_map, word_tables
from cgli_allennlp.text.words import root

_STATES = word_tables("states")
_BEFORE_CONTAINER = re.compile(
    rf"\b(?:{'|'.join(word_list('grammar.before_containers'))}) (?:the |your )?$", re.IGNORECASE
)
_APPLIANCES = {root(verb): appliance for verb, appliance in word_map("verbs.appliances").items()}

State = dict[str, list[str]]


def uses_in_wrong_state(replay: Replay) -> Iterator[Suspicion]:
    """Yields the clashes that the verbs suggest, which the TRIP model then weighs."""
    for index in range(len(replay.actions)):
        for state in _STATES.values():
            if has_verb(replay, index, state["causes"]) and not is_hedged(replay, index):
                for thing in _changed(replay, index)[:1]:
                    yield from _next_need(replay, index, thing, state)


def _changed(replay: Replay, action: int) -> list[Mention]:
    verb = replay.actions[action].span
    return [
        mention
        for mention in replay.mentions_of(action)
        if mention.span > verb and not names.is_portion(replay.instructions, mention.span)
    ]


def _next_need(replay: Replay, cause: int, thing: Mention, state: State) -> Iterator[Suspicion]:
    instructions, name = replay.instructions, replay.instructions.text(thing.span)
    first = replay.actions[cause].span.sentence
    # Eggs are broken and tins are sealed on purpose, and only equipment is the worse for it.
    if state is _STATES["broken"] and thing.kind != MentionKind.EQUIPMENT:
        return
    for index in replay.later_actions(cause):
        span = replay.actions[index].span
        named = [
            one
            for one in replay.mentions_of(index)
            if names.names_same_thing(name, instructions.text(one.span))
        ]
        is_implied = names.head(_APPLIANCES.get(verb_stem(replay, index), "")) == names.head(
            name
        ) and not any(
            one.kind == MentionKind.EQUIPMENT and not _is_vessel(replay, one)
            for one in replay.mentions_of(index)
        )
        if has_verb(replay, index, state["cures"]) or any(
            names.is_another(instructions, one.span) for one in named
        ):
            return
        if (
            span.sentence > first
            and has_verb(replay, index, state["needs"])
            and _is_needed(replay, named, is_implied, state)
        ):
            use = instructions.sentences[span.sentence]
            use = use if named else f"{use.rstrip('.')} in the {name}."
            conflict = Contradiction((first, span.sentence), Reason(0, *state["reason"]), 1.0)
            yield Suspicion(name, conflict, (instructions.sentences[first], use))
            return


def _is_needed(replay: Replay, named: Sequence[Mention], is_implied: bool, state: State) -> bool:
    if state is not _STATES["sealed"]:
        return bool(named) or is_implied
    # A sealed jar may be put somewhere, but nothing may be put in it.
    before = (replay.instructions.sentences[one.span.sentence][: one.span.start] for one in named)
    return any(map(_BEFORE_CONTAINER.search, before))


def _is_vessel(replay: Replay, mention: Mention) -> bool:
    return replay.things.at(mention.span) in {replay.things.at(action.place) for action in replay.actions}
