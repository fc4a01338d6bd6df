"""The official document-level score, as a training metric."""

from dataclasses import replace

import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric

from cgli_allennlp.propara.scoring.document import score_pairs
from cgli_allennlp.propara.types import Paragraph


class DocumentScore(Metric):
    def __init__(self) -> None:
        self._pairs: list[tuple[Paragraph, Paragraph]] = []

    def __call__(self, predictions: list[Paragraph], gold: list[Paragraph]) -> None:
        self._pairs += [pair for pair in zip(predictions, gold, strict=True) if pair[1].entities]

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """Scores only at the end of a pass: workers would deadlock if they met after every batch."""
        if not reset:
            return {}
        shards = [self._pairs]
        if is_distributed():
            shards *= torch.distributed.get_world_size()
            torch.distributed.all_gather_object(shards, self._pairs)
        self.reset()
        # A reader may have split paragraphs by entity, and the score needs them whole.
        whole: dict[object, tuple[Paragraph, Paragraph]] = {}
        for predicted, gold in (pair for shard in shards for pair in shard):
            key = (gold.id, gold.sentences)
            if key in whole:
                predicted, gold = _joined(whole[key][0], predicted), _joined(whole[key][1], gold)
            whole[key] = predicted, gold
        return score_pairs(list(whole.values())) if whole else {}

    def reset(self) -> None:
        self._pairs = []


def _joined(first: Paragraph, second: Paragraph) -> Paragraph:
    return replace(first, entities=first.entities + second.entities)
