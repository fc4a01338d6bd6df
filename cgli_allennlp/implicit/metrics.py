"""The scores of implicit references, as training metrics."""

from cgli_allennlp.implicit.claire_grader import ClaireGrader
from cgli_allennlp.implicit.grader import RecallGrader
from cgli_allennlp.plugin.pass_metric import ScorerMetric


class GapScore(ScorerMetric):
    def __init__(self) -> None:
        super().__init__(RecallGrader(), ClaireGrader())
