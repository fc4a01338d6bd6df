"""Combines actions and spans into a grid that the official rules accept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from cgli_allennlp.modules.crf.prior_crf import PriorCrf
from cgli_allennlp.propara.network.joint_decoding import TransitionScores, decode_jointly
from cgli_allennlp.propara.network.reading import Reading, Track, padded_emissions
from cgli_allennlp.propara.network.span_head import Answer
from cgli_allennlp.propara.tags import Tag
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Entity, Paragraph
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT

_TAGS_OF_ACTION = {action: [tag for tag in Tag if tag.action == action] for action in Action}


@torch.no_grad()
def decode_grids(
    paragraphs: Sequence[Paragraph],
    readings: Sequence[Reading],
    crf: PriorCrf | None,
    location_weight: float | None,
) -> list[Paragraph]:
    """Returns the `paragraphs` with the grids that their scores give.

    With a `location_weight`, locations have a say in the actions. Without one, actions come first.
    """
    decoded, transitions, grids = _best_tags(readings, crf), _transition_scores(crf), []
    for paragraph, reading in zip(paragraphs, readings, strict=True):
        entities, passage = [], paragraph.passage
        for name, emissions, answers in zip(
            passage.entities, reading.emissions, reading.answers, strict=True
        ):
            tags, marginals = next(decoded)
            if location_weight is None:
                track = follow_actions(tags, answers)
            else:
                _, track = decode_jointly(emissions.tolist(), transitions, answers, location_weight)
            entities.append(build_entity(name, passage, track, marginals))
        grids.append(replace(paragraph, entities=tuple(entities)))
    return grids


def follow_actions(tags: Sequence[Tag], answers: Sequence[Sequence[Answer]]) -> Track:
    """Takes the best span at the start, and wherever an action gives a new place, as the paper does."""
    track = [answers[0][0] if tags[0].exists_before else None]
    for tag, candidates in zip(tags, answers[1:], strict=True):
        # A move to where the thing already is, in any of its wordings, is no move.
        stays = track[-1] is not None and (tag != Tag.MOVE or candidates[0].key == track[-1].key)
        track.append((track[-1] if stays else candidates[0]) if tag.exists_after else None)
    return track


def build_entity(name: str, passage: Passage, track: Track, marginals: Sequence[Sequence[float]]) -> Entity:
    """Actions come from the states, so tags that contradict each other still give a valid row."""
    changes = Entity.from_states(name, tuple(_state(passage, at) for at in track)).changes
    spans = tuple(at.span if at and at.span and at.span.sentence != PROMPT else None for at in track)
    confidence = tuple(
        round(min(sum(step[tag] for tag in _TAGS_OF_ACTION[change.action]), 1.0), 4)
        for change, step in zip(changes, marginals, strict=True)
    )
    return Entity(name, changes, spans, confidence)


def _best_tags(
    readings: Sequence[Reading], crf: PriorCrf | None
) -> Iterator[tuple[list[Tag], list[list[float]]]]:
    """Every entity's tags and their marginals, decoded as one batch."""
    emissions, mask = padded_emissions(readings)
    if crf is None:
        paths, marginals = emissions.argmax(-1), emissions.softmax(-1)
    else:
        paths, marginals = crf.decode(emissions, mask), crf.marginals(emissions, mask)
    for path, rows, length in zip(paths.tolist(), marginals.tolist(), mask.sum(1).tolist(), strict=True):
        yield [Tag(tag) for tag in path[:length]], rows[:length]


def _transition_scores(crf: PriorCrf | None) -> TransitionScores:
    if crf is None:
        zeros = [0.0] * len(Tag)
        return TransitionScores(zeros, [zeros] * len(Tag), zeros)
    return TransitionScores(*(scores.tolist() for scores in crf.constrained_transitions()))


def _state(passage: Passage, answer: Answer | None) -> str:
    if answer is None:
        return ABSENT
    return UNKNOWN if answer.span is None else passage.text(answer.span)
