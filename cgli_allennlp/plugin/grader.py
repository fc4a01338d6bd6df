"""The base of each task's one scorer, which training, `cgli score` and the experiments all call."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from cgli_allennlp.io.errors import located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import given_id, id_key

# An answer and its gold. The answer is None if it is missing or malformed, and so counts as wrong.
Pair = tuple[Any, Any]
# Takes how often each resample has each item, of shape (resamples, items). Returns each resample's score.
Statistic = Callable[[np.ndarray], np.ndarray]
Tally = Mapping[Any, float]

# These start the names of the figures that depend on the gold alone.
BASELINE, GOLD = "baseline_", "gold_"


@dataclass(frozen=True)
class Rules:
    """Says which of the official rules are eased."""

    # Only the items that both the file and the gold have are scored.
    subset: bool = False
    # Missing and malformed answers count as wrong, where they would have the file refused.
    count_wrong: bool = False


class Grader:
    """Reads and scores one task's answers under the given `rules`. An item is a paragraph, a gap or such."""

    # What messages call an item.
    kind: str
    # Whether the sound parts of a malformed answer still count.
    scores_parts = False
    # The scores that sum up a system, which get a baseline.
    headline: tuple[str, ...] = ()
    # The score by which configs are compared, if they name none that can be tested.
    main = ""
    # What `trivial_answers` answers, to follow "The baseline".
    baseline = ""

    def __init__(self, rules: Rules | None = None) -> None:
        self.rules = rules or Rules()

    def preview(self, path: Path) -> None:
        """Looks at the answers at `path` before the gold is read, for a task whose gold depends on them."""

    def read_gold(self, path: Path) -> list[Any]:
        """Returns the items at `path`, which is in one of the task's own formats."""
        raise NotImplementedError

    def checked_gold(self, items: list[Any]) -> list[Any]:
        """Returns those `items` that count, and refuses any that nothing could be scored against."""
        return items

    def read_answers(self, path: Path, gold: Mapping[str, Any], faults: Faults) -> list[Any]:
        """Returns the answers at `path`, and adds to `faults`. The `gold`, by id, has their text."""
        raise NotImplementedError

    def expected(self, answers: Sequence[Any], gold: Sequence[Any]) -> Sequence[Any]:
        """Returns the items of the `gold` that a file with these `answers` must cover."""
        return gold

    def aligned(self, answer: Any, gold: Any) -> Any:
        """Returns the `answer` in the order of its `gold`, and refuses one that does not fit it."""
        return answer

    def paired(self, predictions: Sequence[Any], gold: Sequence[Any]) -> list[Pair]:
        """Pairs a model's `predictions` with the `gold` in the same order, where that has an answer."""
        return list(zip(predictions, gold, strict=True))

    def scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Returns the scores, and beside them a trivial system's and how many answers the gold has."""
        gold = [item for _, item in pairs]
        scores = self.own_scores(pairs)
        trivial = self.own_scores(list(zip(self.trivial_answers(gold), gold, strict=True)))
        return (
            scores
            | {BASELINE + name: trivial[name] for name in self.headline if name in scores and name in trivial}
            | {GOLD + name: count for name, count in self.gold_counts(gold).items()}
        )

    def own_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Returns the figures that depend on the answers."""
        raise NotImplementedError

    def trivial_answers(self, gold: Sequence[Any]) -> list[Any]:
        """Returns the answers of a system that understands nothing."""
        raise NotImplementedError

    def gold_counts(self, gold: Sequence[Any]) -> dict[str, int]:
        """Counts the answers to each question that is scored even if it has none."""
        return {}

    def item_scores(self, pair: Pair) -> dict[str, float]:
        """Returns the scores of one `pair`."""
        return own_part(self.scores([pair]))

    def tallies(self, pairs: Sequence[Pair]) -> list[Any]:
        """Returns what each of one file's `pairs` adds to the scores."""
        raise NotImplementedError

    def statistics(self, tallies: Sequence[Any]) -> dict[str, Statistic]:
        """Returns, for each score that can be resampled, what computes it from these `tallies`."""
        raise NotImplementedError

    def family(self, gold: Any) -> Hashable:
        """Returns what a `gold` item shares with those that are not independent of it."""
        return id_key(gold.id)


def own_part(scores: Mapping[str, float]) -> dict[str, float]:
    """Returns the `scores` without the figures that depend on the gold alone."""
    return {name: value for name, value in scores.items() if not name.startswith((BASELINE, GOLD))}


def commonest(values: Iterable[Any]) -> Any:
    """Returns the commonest of the `values`, or None. Their order breaks no tie."""
    return mode(ordered) if (ordered := sorted(values)) else None


def answers_in(
    path: Path,
    records: Iterable[tuple[int, JsonObject]],
    parse: Callable[[JsonObject, Any], Any],
    gold: Mapping[str, Any],
    faults: Faults,
) -> list[Any]:
    """Returns what `parse` makes of each of the numbered `records` and its `gold`, which may be None."""
    answers = []
    for number, record in records:
        with faults.of(given_id(record)), located(path, number):
            answers.append(parse(record, gold.get(id_key(given_id(record)))))
    return answers


def ratio(tallies: Sequence[Tally], right: str, asked: str) -> Statistic:
    """Returns the statistic that divides the sum of the `tallies`' `right` by that of their `asked`."""
    above, below = (np.array([tally.get(key, 0) for tally in tallies], float) for key in (right, asked))
    return lambda weights: (weights @ above) / np.maximum(weights @ below, 1e-12)
