"""Searches the graph of instructions for steps that contradict each other, at any distance."""

from cgli_allennlp.analysis.clashes.gone import uses_after_gone
from cgli_allennlp.analysis.clashes.states import uses_in_wrong_state
from cgli_allennlp.analysis.clashes.suspicion import Suspicion, add_conflicts
from cgli_allennlp.analysis.excerpts import Excerpt, judged
from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.stages.base import Stage


class SearchFlow(Stage):
    """Finds what is used after it is gone, and has the TRIP model weigh each suspected wrong state."""

    needs = (Answer.FLOW, Answer.ENTITIES)
    assigns = Answer.CONFLICTS

    def __call__(self, analyses: list[Analysis]) -> None:
        suspected = [(analysis, self._wrong_states(analysis)) for analysis in analyses]
        excerpts = [
            Excerpt(analysis, one.conflict.sentences, one.story, [one.name])
            for analysis, own in suspected
            for one in own
        ]
        stories = iter(judged(self.models, excerpts))
        for analysis, own in suspected:
            assert analysis.replay
            weighed = [one.weighed(1 - (next(stories).plausibility or 0)) for one in own]
            likely = (one for one in weighed if one.conflict.confidence >= self.settings.conflict_probability)
            add_conflicts(analysis, [*uses_after_gone(analysis.replay), *likely])

    def _wrong_states(self, analysis: Analysis) -> list[Suspicion]:
        """Leaves out those in attributes that the TRIP model does not know."""
        assert analysis.replay
        known = {attribute.name for attribute in self.models.story_attributes}
        return [one for one in uses_in_wrong_state(analysis.replay) if one.conflict.reason.attribute in known]
