"""The official document-level score, as a training metric."""

from cgli_allennlp.plugin.pass_metric import ScorerMetric
from cgli_allennlp.propara.grader import ProParaGrader


class DocumentScore(ScorerMetric):
    def __init__(self) -> None:
        super().__init__(ProParaGrader())
