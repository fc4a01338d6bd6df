"""A metric that needs a whole pass over the data, from every worker."""

from typing import Any

import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric

from cgli_allennlp.plugin.grader import Grader


class PassMetric(Metric):
    """Collects each prediction with its gold answer, and scores them together at the end of a pass.

    A subclass implements `score`. Distributed processes that read shards of the data pool their items first.
    """

    def __init__(self) -> None:
        self._items: list[Any] = []

    def score(self, items: list[Any]) -> dict[str, float]:
        """Returns the scores of `items`, each of which is a prediction with its gold answer."""
        raise NotImplementedError

    def __call__(self, predictions: list[Any], gold: list[Any]) -> None:
        self._items += zip(predictions, gold, strict=True)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """Scores only at the end of a pass: workers would deadlock if they met after every batch."""
        if not reset:
            return {}
        shards = [self._items]
        if is_distributed():
            shards *= torch.distributed.get_world_size()
            torch.distributed.all_gather_object(shards, self._items)
        self.reset()
        items = [item for shard in shards for item in shard]
        return self.score(items) if items else {}

    def reset(self) -> None:
        """Forgets the items collected so far."""
        self._items = []


class ScorerMetric(PassMetric):
    """Gives what `cgli score` gives, from each of the `scorers` for which the gold has answers."""

    def __init__(self, *scorers: Grader) -> None:
        super().__init__()
        self._scorers = scorers

    def score(self, items: list[Any]) -> dict[str, float]:
        scores: dict[str, float] = {}
        for scorer in self._scorers:
            if pairs := scorer.paired(*zip(*items, strict=True)):
                scores |= scorer.scores(pairs)
        return scores
