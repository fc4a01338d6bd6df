"""The official document-level score, as a training metric."""

from dataclasses import replace

from cgli_allennlp.plugin.pass_metric import PassMetric
from cgli_allennlp.propara.scoring.document import score_pairs
from cgli_allennlp.propara.types import Paragraph


class DocumentScore(PassMetric):
    """Computes the leaderboard's precision, recall and F1 over a pass."""

    def score(self, items: list[tuple[Paragraph, Paragraph]]) -> dict[str, float]:
        # A reader may have split paragraphs by entity, and the score needs them whole.
        whole: dict[object, tuple[Paragraph, Paragraph]] = {}
        for predicted, gold in (pair for pair in items if pair[1].entities):
            key = (gold.id, gold.sentences)
            if key in whole:
                predicted, gold = _joined(whole[key][0], predicted), _joined(whole[key][1], gold)
            whole[key] = predicted, gold
        return score_pairs(list(whole.values())) if whole else {}


def _joined(first: Paragraph, second: Paragraph) -> Paragraph:
    return replace(first, entities=first.entities + second.entities)
