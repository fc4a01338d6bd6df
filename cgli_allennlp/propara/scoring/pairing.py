"""Matches each gold paragraph with its prediction, and refuses what the official scorer refuses."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.types import Paragraph

_MOST_LISTED = 5


def pair_up(predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> list[tuple[Paragraph, Paragraph]]:
    # A paragraph with no entities has no rows in a leaderboard file, so it is never scored.
    predicted = by_id([paragraph for paragraph in predictions if paragraph.entities], "predictions")
    answers = by_id([paragraph for paragraph in gold if paragraph.entities], "gold")
    if not answers:
        raise InputError("the gold has no entities to score. Use a labelled file.")
    if difference := _difference(predicted, answers):
        raise InputError(f"the paragraphs differ from the gold's ({difference}). Predict on the same split.")
    pairs = [(predicted[key], answer) for key, answer in answers.items()]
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


def _difference(predicted: Iterable[str], expected: Iterable[str]) -> str:
    found, wanted = Counter(list(predicted)), Counter(list(expected))
    parts = {"missing": list(wanted - found), "extra": list(found - wanted)}
    return "; ".join(f"{kind}: {_listed(names)}" for kind, names in parts.items() if names)


def _listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_MOST_LISTED])
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED} more"
