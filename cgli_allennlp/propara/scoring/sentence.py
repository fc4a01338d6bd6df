"""Sentence-level scores: whether (Cat-1), when (Cat-2) and where (Cat-3) each thing happens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.grader import Statistic, Tally, ratio
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring.crowd_answers import CrowdAnswers, Event, read_crowd_answers
from cgli_allennlp.propara.scoring.names import rows_by_gold_name, stems
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Paragraph

_EVENTS = (Action.CREATE, Action.MOVE, Action.DESTROY)
_MICRO_WEIGHTS = (750, 601, 823)
_CATEGORIES = {
    "cat1": ("whether CREATE", "whether MOVE", "whether DESTROY"),
    "cat2": ("when CREATE", "when DESTROY", "steps MOVE"),
    "cat3": ("to CREATE", "from DESTROY", "from MOVE", "to MOVE"),
}


def score_sentences(predictions: Sequence[Paragraph], folder: Path | str) -> dict[str, float]:
    """Returns the sentence-level scores "cat1", "cat2" and "cat3", and their "macro" and "micro" means.

    # Parameters

    predictions : The predicted paragraphs of ProPara's test split.
    folder : The folder of the crowd's answers, which are the gold of these scores.
    """
    predicted, tallies = by_id(predictions, "predictions"), []
    for identifier, answers in read_crowd_answers(Path(folder)).items():
        if identifier not in predicted:
            raise InputError(
                f'paragraph "{identifier}" is not in the predictions. The sentence-level gold covers '
                "the test split alone, so predict on that or leave out --sentence-level."
            )
        tallies.append(tally(predicted[identifier], answers))
    return combine(tallies)


def tally(paragraph: Paragraph | None, answers: CrowdAnswers) -> Tally:
    """Counts the questions that the `answers` ask, and those that the `paragraph`, if any, gets right."""
    counts: Counter[str] = Counter()
    rows = rows_by_gold_name(paragraph, answers.participants) if paragraph else {}
    for block in answers.blocks:
        for name in answers.asked_about:
            events = [event for event in block if event.participant == name]
            for question, right, asked in _outcomes(rows.get(name, ()), events):
                counts.update({question: right if paragraph else 0, f"{question} asked": asked})
    return counts


def combine(tallies: Sequence[Tally]) -> dict[str, float]:
    """Returns the scores of the paragraphs that have these `tallies`."""
    once = np.ones(len(tallies))
    return {name: round(float(statistic(once)), 4) for name, statistic in statistics(tallies).items()}


def statistics(tallies: Sequence[Tally]) -> dict[str, Statistic]:
    """Returns what computes each score from weights for the `tallies`."""

    def mean_of(parts: Sequence[Statistic], shares: Sequence[int] | None = None) -> Statistic:
        return lambda weights: np.average([part(weights) for part in parts], 0, shares)

    categories = {
        name: mean_of([ratio(tallies, question, f"{question} asked") for question in questions])
        for name, questions in _CATEGORIES.items()
    }
    parts = list(categories.values())
    return categories | {"macro": mean_of(parts), "micro": mean_of(parts, _MICRO_WEIGHTS)}


def paragraph_categories(counts: Tally) -> dict[str, float]:
    """Returns one paragraph's categories from its `counts`, over the questions that it is asked."""
    shares = {
        name: [
            counts[question] / asked for question in questions if (asked := counts.get(f"{question} asked"))
        ]
        for name, questions in _CATEGORIES.items()
    }
    return {name: round(sum(values) / len(values), 4) for name, values in shares.items() if values}


def _outcomes(changes: Sequence[Change], events: list[Event]) -> Iterator[tuple[str, int, int]]:
    """Yields each question about one participant, with what it adds above and below the line."""
    predicted = _event_steps(changes)
    for action in _EVENTS:
        yield (
            f"whether {action}",
            any(event.action == action for event in events) == bool(predicted[action]),
            1,
        )
    if moves := {event.step for event in events if event.action == Action.MOVE}:
        # This ratio is an F1.
        yield "steps MOVE", 2 * len(moves & predicted[Action.MOVE]), len(moves) + len(predicted[Action.MOVE])
    for event in events:
        yield f"when {event.action}", event.step in predicted[event.action], 1
        row = changes[event.step] if event.step < len(changes) else Change(Action.NONE, ABSENT, ABSENT)
        for question, place, gold in (
            ("from", row.before, event.origin),
            ("to", row.after, event.destination),
        ):
            if gold != UNKNOWN:
                yield f"{question} {event.action}", location_matches(place, gold), 1


def location_matches(predicted: str, gold: str) -> bool:
    """Says whether the stems of the `predicted` place stand together in the `gold` one."""
    words, gold_words = stems(predicted), stems(gold)
    if predicted in (ABSENT, UNKNOWN) or not words:
        return False
    return any(gold_words[first : first + len(words)] == words for first in range(len(gold_words)))


def _event_steps(changes: Sequence[Change]) -> dict[Action, set[int]]:
    exists_after = [step for step, change in enumerate(changes) if change.after != ABSENT]
    exists_before = [step for step, change in enumerate(changes) if change.before != ABSENT]
    moves = {step for step, row in enumerate(changes) if Action.between(row.before, row.after) == Action.MOVE}
    return {
        Action.CREATE: set(exists_after[:1]) if changes and changes[0].before == ABSENT else set(),
        Action.DESTROY: set(exists_before[-1:]) if changes and changes[-1].after == ABSENT else set(),
        Action.MOVE: moves,
    }
