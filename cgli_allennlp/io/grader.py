"""What `cgli score` needs to know of a task, to score any system's file item by item."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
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
Tally = Mapping[str, float]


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

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def preview(self, path: Path) -> None:
        """Looks at the answers at `path` before the gold is read, for a task whose gold depends on them."""

    def read_gold(self, path: Path) -> list[Any]:
        """Returns the items at `path`, and refuses any that nothing could be scored against."""
        raise NotImplementedError

    def read_answers(self, path: Path, gold: Mapping[str, Any], faults: Faults) -> list[Any]:
        """Returns the answers at `path`, and adds to `faults`. The `gold`, by id, has their text."""
        raise NotImplementedError

    def expected(self, answers: Sequence[Any], gold: Sequence[Any]) -> Sequence[Any]:
        """Returns the items of the `gold` that a file with these `answers` must cover."""
        return gold

    def aligned(self, answer: Any, gold: Any) -> Any:
        """Returns the `answer` in the order of its `gold`, and refuses one that does not fit it."""
        return answer

    def scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Returns the official scores of these `pairs`."""
        raise NotImplementedError

    def item_scores(self, pair: Pair) -> dict[str, float]:
        """Returns the scores of one `pair`."""
        return self.scores([pair])

    def tallies(self, pairs: Sequence[Pair]) -> list[Any]:
        """Returns what each of one file's `pairs` adds to the scores."""
        raise NotImplementedError

    def statistics(self, tallies: Sequence[Any]) -> dict[str, Statistic]:
        """Returns, for each score that can be resampled, what computes it from these `tallies`."""
        raise NotImplementedError

    def family(self, gold: Any) -> Hashable:
        """Returns what a `gold` item shares with those that are not independent of it."""
        return id_key(gold.id)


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
