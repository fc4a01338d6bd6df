"""Has the TRIP model look for conflicts, a few sentences at a time."""

from collections.abc import Iterator
from dataclasses import replace

from cgli_allennlp.analysis.clashes.gone import uses_after_gone
from cgli_allennlp.analysis.clashes.states import uses_in_wrong_state
from cgli_allennlp.analysis.clashes.suspicion import Suspicion, add_conflicts
from cgli_allennlp.analysis.excerpts import Excerpt, judged
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stages.base import Stage, parses_of
from cgli_allennlp.flow.predictor import FlowPredictor
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.text.conflicts import Conflict, Contradiction
from cgli_allennlp.text.things import Thing, names_of, things_in
from cgli_allennlp.trip.attributes import ATTRIBUTES
from cgli_allennlp.trip.types import Story


class JudgeStory(Stage):
    needs = (Answer.ENTITIES,)
    assigns = Answer.CONFLICTS

    def __call__(self, analyses: list[Analysis]) -> None:
        windows = [list(self._windows(analysis)) for analysis in analyses]
        stories = iter(judged(self.models, [window for own in windows for window in own]))
        for analysis, own in zip(analyses, windows, strict=True):
            add_conflicts(
                analysis, [one for window in own for one in self._suspicions(window, next(stories))]
            )

    def _windows(self, analysis: Analysis) -> Iterator[Excerpt]:
        # A conflict must rest on the writer's own words, and not on a guess at what was left out.
        parses, size, stride = parses_of(analysis), self.settings.story_window, self.settings.story_stride
        for section in section_slices(analysis.sources):
            sentences = range(section.start, section.stop)
            for start in range(0, max(len(sentences) - size + stride, 1), stride):
                window = sentences[start : start + size]
                # A reason needs a thing that both of its sentences name.
                if names := names_of(filter(_recurs, things_in([parses[index] for index in window]))):
                    yield Excerpt(analysis, window, [parses[index].text for index in window], names)

    def _suspicions(self, window: Excerpt, story: Story) -> Iterator[Suspicion]:
        if not story.conflict:
            return
        settings, analysis = self.settings, window.analysis
        pair = window.indices[story.conflict[0]], window.indices[story.conflict[1]]
        confidence = (1 - (story.plausibility or 0)) * (story.conflict_confidence or 0)
        is_likely = analysis.kind == DocumentKind.STORY and confidence >= settings.conflict_probability
        is_sure = (
            confidence >= settings.conflict_alone and (story.reason_confidence or 0) >= settings.reason_alone
        )
        if not story.reason and is_likely:
            yield from self._explained_by_verbs(analysis, pair, confidence)
        # That a thing exists, and a later step makes or lacks it, is seldom a fault.
        elif story.reason and story.reason.effect != "existent" and (is_sure or is_likely):
            name = story.entities[story.reason.entity].name
            yield Suspicion(name, Contradiction(pair, story.reason, confidence))

    def _explained_by_verbs(
        self, analysis: Analysis, pair: Conflict, confidence: float
    ) -> Iterator[Suspicion]:
        """The model is often sure of a conflict and not of its reason, which a verb may give."""
        steps = Instructions(tuple(parses_of(analysis)[index].text for index in pair))
        replay = Replay.of(self.models.typed("flow", FlowPredictor).graphs([steps])[0])
        for name, conflict, _ in (*uses_after_gone(replay), *uses_in_wrong_state(replay)):
            yield Suspicion(name, replace(conflict, sentences=pair, confidence=confidence))


class JudgeOtherAttributes(JudgeStory):
    """Reads instructions too if the model has attributes beyond TRIP's, which no verb is known to change."""

    def __call__(self, analyses: list[Analysis]) -> None:
        if not set(self.models.story_attributes) <= set(ATTRIBUTES):
            super().__call__(analyses)


def _recurs(thing: Thing) -> bool:
    return len({index for index, _ in thing.mentions}) > 1
