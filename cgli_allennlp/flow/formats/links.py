"""Finishes a graph that has been derived from a data set's own labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import DISCARDED, UNKNOWN, Action, Flow, Instructions, Mention, overlap
from cgli_allennlp.text.gaps import Candidate, FoundGap, Role
from cgli_allennlp.text.spans import Span


def with_divisions(actions: Sequence[Action]) -> tuple[Action, ...]:
    """Marks a result as divided wherever a later action takes it again."""
    last_taker = {taken: index for index, action in enumerate(actions) for taken in action.takes}
    return tuple(
        replace(action, divides=tuple(taken for taken in action.takes if last_taker[taken] > index))
        for index, action in enumerate(actions)
    )


def without_overlaps(mentions: Iterable[Mention], actions: Sequence[Action]) -> tuple[Mention, ...]:
    """Keeps, in reading order, the first mention of any words that are no verb."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: mention.span):
        others = [*(one.span for one in kept[-1:]), *(action.span for action in actions)]
        if not any(overlap(mention.span, other) for other in others):
            kept.append(mention)
    return tuple(kept)


def gap_after(
    text: Instructions,
    verb: Span,
    fillers: Iterable[str],
    role: Role | None = None,
    result: int | None = None,
) -> FoundGap:
    """Returns the gap that stands before the word, or the punctuation, that follows a verb."""
    is_spaced = text.sentences[verb.sentence][verb.end : verb.end + 1].isspace()
    candidates = tuple(map(Candidate, fillers))
    return FoundGap(verb.sentence, verb.end + is_spaced, candidates, role=role, result=result)


def with_stated_places(flow: Flow) -> Flow:
    """Gives each action the place that the labels give its supplies after its sentence."""
    replay, stated_tracks, actions = Replay.of(flow), flow.stated_tracks or (), []
    for action, effect in zip(replay.actions, replay.effects, strict=True):
        tracks = (stated_tracks[one] for one in sorted(effect.result.contents) if one < len(stated_tracks))
        stated = [track.places[action.span.sentence] for track in tracks]
        spans = (_latest(text, flow.instructions, action.span.sentence) for text in stated)
        actions.append(replace(action, place=next(filter(None, spans), None)))
    return replace(flow, actions=tuple(actions))


def _latest(text: str, instructions: Instructions, last_sentence: int) -> Span | None:
    pattern = re.compile(rf"\b{re.escape(text)}\b", re.IGNORECASE)
    for sentence in range(last_sentence, -1, -1) if text not in (UNKNOWN, DISCARDED, "") else ():
        if found := pattern.search(instructions.sentences[sentence]):
            return Span(sentence, *found.span())
    return None
