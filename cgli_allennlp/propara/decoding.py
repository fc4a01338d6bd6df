"""Combines an entity's actions and spans into a row of the grid that the official rules accept."""

from collections.abc import Sequence
from itertools import pairwise

from cgli_allennlp.modules.span_head import Answer
from cgli_allennlp.propara.tags import Tag
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Entity
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT

# An entity's answer for each of its n + 1 states, or None where it does not exist.
Track = list[Answer | None]

_TAGS_OF_ACTION = {action: [tag for tag in Tag if tag.action == action] for action in Action}


def follow_actions(tags: Sequence[Tag], answers: Sequence[Sequence[Answer]]) -> Track:
    """The paper's rule: read the best span at the start, and wherever an action gives a new place."""
    track = [answers[0][0] if tags[0].exists_before else None]
    for tag, candidates in zip(tags, answers[1:], strict=True):
        stays = track[-1] is not None and tag != Tag.MOVE
        track.append((track[-1] if stays else candidates[0]) if tag.exists_after else None)
    return track


def build_entity(
    name: str, passage: Passage, tags: Sequence[Tag], track: Track, marginals: Sequence[Sequence[float]]
) -> Entity:
    """Actions come from the states, so tags that contradict each other still give a valid row."""
    changes = []
    for tag, (before, after) in zip(tags, pairwise(_state(passage, at) for at in track), strict=True):
        move = Change(Action.MOVE, before, after)
        is_move = tag == Tag.MOVE and move.is_valid()
        changes.append(move if is_move else Change(Action.between(before, after), before, after))
    spans = tuple(at.span if at and at.span and at.span.sentence != PROMPT else None for at in track)
    confidence = tuple(
        round(min(sum(step[tag] for tag in _TAGS_OF_ACTION[change.action]), 1.0), 4)
        for change, step in zip(changes, marginals, strict=True)
    )
    return Entity(name, tuple(changes), spans, confidence)


def _state(passage: Passage, answer: Answer | None) -> str:
    if answer is None:
        return ABSENT
    return UNKNOWN if answer.span is None else passage.text(answer.span)
