"""Document-level precision, recall and F1, as the leaderboard computes them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cgli_allennlp.propara.scoring.pairing import pair_up
from cgli_allennlp.propara.summary import summarize
from cgli_allennlp.propara.types import UNKNOWN, Entity, Paragraph
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.words import porter_stem

QUESTIONS = ("inputs", "outputs", "conversions", "moves")

_DETERMINER = re.compile(r"^(?:a|an|the|your|his|their|my|another|other|this|that) ")


class Answer(NamedTuple):
    """Holds one item of a summary: its step, if it has one, and its sets of participants and locations."""

    step: int | None
    participants: tuple[tuple[str, ...], ...]
    locations: tuple[tuple[str, ...], ...] = ()


def score_documents(predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> dict[str, float]:
    """Returns the leaderboard's "precision", "recall" and "f1", overall and for each of its four questions.

    The questions are inputs, outputs, conversions and moves, and their keys are such as "moves_f1".

    # Parameters

    predictions : The predicted paragraphs, which must have the gold's ids, entities and steps.
    gold : The labelled paragraphs.
    """
    pairs = pair_up(predictions, gold)
    return combine([paragraph_scores(predicted.entities, answer.entities) for predicted, answer in pairs])


def paragraph_scores(predicted: Sequence[Entity], gold: Sequence[Entity]) -> list[tuple[float, float]]:
    """Returns one paragraph's precision and recall for each of the four questions."""
    return [_precision_recall(*lists) for lists in zip(_answers(predicted), _answers(gold), strict=True)]


def answer_counts(gold: Sequence[Entity]) -> dict[str, int]:
    """Counts one paragraph's answers to each of the four questions."""
    return dict(zip(QUESTIONS, map(len, _answers(gold)), strict=True))


def combine(paragraphs: Sequence[Sequence[tuple[float, float]]]) -> dict[str, float]:
    """Averages the paragraphs' scores, rounding where the official scorer does."""
    precisions, recalls, by_question = [], [], dict[str, float]()
    for index, question in enumerate(QUESTIONS):
        precisions.append(round(_mean([scores[index][0] for scores in paragraphs]), 3))
        recalls.append(round(_mean([scores[index][1] for scores in paragraphs]), 3))
        by_question |= _figures(f"{question}_", precisions[-1], recalls[-1])
    return _figures("", _mean(precisions), _mean(recalls)) | by_question


def normalize_location(location: str) -> str:
    """Returns `location` as the official scorer compares it: stemmed, and with no determiner."""
    return "unk" if location == UNKNOWN else porter_stem(_DETERMINER.sub("", location.strip().lower()))


def _figures(prefix: str, precision: float, recall: float) -> dict[str, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    figures = {"precision": precision, "recall": recall, "f1": f1}
    return {prefix + name: round(value, 3) for name, value in figures.items()}


def _answers(entities: Sequence[Entity]) -> tuple[list[Answer], ...]:
    def names(indices: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(entities[index].name for index in indices))

    summary = summarize(entities)
    return (
        [Answer(None, (names([index]),)) for index in summary.inputs],
        [Answer(None, (names([index]),)) for index in summary.outputs],
        [
            Answer(item.step, (names(item.destroyed), names(item.created)), (item.locations,))
            for item in summary.conversions
        ],
        [
            Answer(move.step, (names([move.entity]),), ((move.origin,), (move.destination,)))
            for move in summary.moves
        ],
    )


def _precision_recall(predictions: list[Answer], answers: list[Answer]) -> tuple[float, float]:
    if not predictions or not answers:
        return float(not predictions), float(not answers)
    matches = [[_match(prediction, answer) for answer in answers] for prediction in predictions]
    precision = _mean([max(row) for row in matches])
    if len(predictions) == len(answers):
        return precision, precision
    return precision, _mean([max(column) for column in zip(*matches, strict=True)])


def _match(prediction: Answer, answer: Answer) -> float:
    if prediction.step != answer.step:
        return 0.0
    participants = zip(prediction.participants, answer.participants, strict=True)
    locations = zip(prediction.locations, answer.locations, strict=True)
    return _mean(
        [_overlap(*pair, lambda name: set(aliases(name))) for pair in participants]
        + [_overlap(*pair, lambda place: {normalize_location(place)}) for pair in locations]
    )


def _overlap(first: tuple[str, ...], second: tuple[str, ...], forms: Callable[[str], set[str]]) -> float:
    if first == second:
        return 1.0
    shared = sum(bool(forms(one) & forms(other)) for one in first for other in second)
    union = len(first) + len(second) - shared
    # The official scorer divides by zero here.
    return shared / union if union else 1.0


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)
