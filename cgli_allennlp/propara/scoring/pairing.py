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
    """Pairs each prediction with its gold by id, and refuses files whose paragraphs differ."""
    # A paragraph with no entities has no rows in a leaderboard file, so it is never scored.
    predicted = by_id([paragraph for paragraph in predictions if paragraph.entities], "predictions")
    answers = by_id([paragraph for paragraph in gold if paragraph.entities], "gold")
    if not answers:
        raise InputError("the gold has no entities to score. Use a labelled file.")
    if difference := _difference(predicted, answers):
        raise InputError(f"the paragraphs differ from the gold's ({difference}). Predict on the same split.")
    respelled = with_gold_spelling([(predicted[key], answer) for key, answer in answers.items()])
    pairs = list(zip(respelled, answers.values(), strict=True))
    for pair in pairs:
        check_pair(*pair)
    return pairs


def with_gold_spelling(pairs: Sequence[tuple[Paragraph, Paragraph]]) -> list[Paragraph]:
    """Returns the predictions of the `pairs`, with the case and spacing of their gold's names."""
    predictions = [_with_gold_spelling(*pair) for pair in pairs]
    if respelled := [str(one.id) for one, (given, _) in zip(predictions, pairs, strict=True) if one != given]:
        logger.warning(
            "In %d paragraphs (%s), participants differ from the gold's in case or spacing. They are scored "
            "here, but the official scorer would refuse this file.",
            *(len(respelled), _listed(respelled)),
        )
    return predictions


def check_pair(prediction: Paragraph, gold: Paragraph) -> None:
    """Refuses a `prediction` whose participants or steps are not those of its `gold`."""
    if difference := _difference(prediction.passage.entities, gold.passage.entities):
        raise InputError(
            f"the participants of {gold.label} differ from the gold's ({difference}). "
            "Repeat each name exactly as the gold has it."
        )
    gold_steps = len(gold.entities[0].changes)
    for steps in {len(entity.changes) for entity in prediction.entities} - {gold_steps}:
        raise InputError(f"{gold.label} has {steps} steps, but {gold_steps} in the gold. Predict every step.")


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
