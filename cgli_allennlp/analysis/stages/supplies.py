from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.stages.base import Stage
from cgli_allennlp.analysis.supplies.matching import match_supplies


class MatchSupplies(Stage):
    needs = (Answer.FLOW,)
    assigns = Answer.SUPPLY_USES

    def run(self, analysis: Analysis) -> None:
        analysis.supply_uses = match_supplies(analysis, self.models.words)
