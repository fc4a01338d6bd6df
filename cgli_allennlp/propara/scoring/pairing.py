"""Matches each gold paragraph with its prediction, and refuses what the official scorer refuses."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.spelling import standard

logger = logging.getLogger(__name__)

_MOST_LISTED = 5


def pair_up(predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> list[tuple[Paragraph, Paragraph]]:
    # A paragraph with no entities has no rows in a leaderboard file, so it is never scored.
    predicted = by_id([paragraph for paragraph in predictions if paragraph.entities], "predictions")
    answers = by_id([paragraph for paragraph in gold if paragraph.entities], "gold")
    if not answers:
        raise InputError("the gold has no entities to score. Use a labelled file.")
    if difference := _difference(predicted, answers):
        raise InputError(f"the paragraphs differ from the gold's ({difference}). Predict on the same split.")
    pairs = [(_with_gold_spelling(predicted[key], answer), answer) for key, answer in answers.items()]
    if respelled := [key for key, (one, _) in zip(answers, pairs, strict=True) if one != predicted[key]]:
        logger.warning(
            "In %d paragraphs (%s), participants differ from the gold's in case or spacing. They are scored "
            "here, but the official scorer would refuse this file.",
            *(len(respelled), _listed(respelled)),
        )
    for prediction, answer in pairs:
        if difference := _difference(prediction.passage.entities, answer.passage.entities):
            raise InputError(
                f"the participants of {answer.label} differ from the gold's ({difference}). "
                "Repeat each name exactly as the gold has it."
            )
        steps, gold_steps = len(prediction.entities[0].changes), len(answer.entities[0].changes)
        if steps != gold_steps:
            raise InputError(
                f"{answer.label} has {steps} steps, but {gold_steps} in the gold. Predict every step."
            )
    return pairs


def _with_gold_spelling(prediction: Paragraph, gold: Paragraph) -> Paragraph:
    def key(name: str) -> str:
        return "".join(standard(name).casefold().split())

    spellings = {
        name: [one for one in set(gold.passage.entities) if key(one) == key(name)]
        for name in prediction.passage.entities
    }
    entities = (
        replace(entity, name=spellings[entity.name][0]) if len(spellings[entity.name]) == 1 else entity
        for entity in prediction.entities
    )
    return replace(prediction, entities=tuple(entities))


def _difference(predicted: Iterable[str], expected: Iterable[str]) -> str:
    found, wanted = Counter(list(predicted)), Counter(list(expected))
    parts = {"missing": list(wanted - found), "extra": list(found - wanted)}
    return "; ".join(f"{kind}: {_listed(names)}" for kind, names in parts.items() if names)


def _listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_MOST_LISTED])
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED} more"
