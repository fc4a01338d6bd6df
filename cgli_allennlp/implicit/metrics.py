"""The scores of implicit references, as training metrics."""

from cgli_allennlp.implicit.scoring import Pair, claire_scores, recall_scores
from cgli_allennlp.plugin.pass_metric import PassMetric


class GapScore(PassMetric):
    def score(self, items: list[Pair]) -> dict[str, float]:
        referenced = [pair for pair in items if pair[1].reference]
        rated = [pair for pair in items if pair[1].is_rated]
        return (recall_scores(referenced) if referenced else {}) | (claire_scores(rated) if rated else {})
