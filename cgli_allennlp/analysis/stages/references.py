"""Finds what is left unsaid, with the implicit model."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp

from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stages.base import Stage, parses_of
from cgli_allennlp.implicit.gap_finding import Text
from cgli_allennlp.implicit.predictor import ImplicitReferencePredictor
from cgli_allennlp.text.gaps import FoundGap


class FindReferences(Stage):
    """Finds each section's gaps, and fills in the confident ones for the stages after it."""

    assigns = Answer.REFERENCES

    def __call__(self, analyses: list[Analysis]) -> None:
        sections = [list(section_slices(analysis.sources)) for analysis in analyses]
        texts = [
            Text(parses_of(analysis)[section], analysis.document.plain_title)
            for analysis, own in zip(analyses, sections, strict=True)
            for section in own
        ]
        finder = self.models.typed("implicit", ImplicitReferencePredictor).finder
        found = iter(finder.find(texts, self.settings.candidates_per_gap))
        for analysis, own in zip(analyses, sections, strict=True):
            gaps = [replace(gap, sentence=one.start + gap.sentence) for one in own for gap in next(found)]
            self._assign(analysis, gaps)

    def _assign(self, analysis: Analysis, gaps: Sequence[FoundGap]) -> None:
        steps = [step.plain for step in analysis.document.steps]
        analysis.implicit_references = tuple(
            replace(gap, offset=steps[gap.sentence].original_offset(gap.offset)) for gap in gaps
        )
        # From the end, so that an insertion moves no offset that is still to be used.
        for gap in filter(self._is_sure, reversed(gaps)) if self.settings.fill_references else ():
            steps[gap.sentence] = steps[gap.sentence].with_insertion(gap.offset, gap.candidates[0].text)
        analysis.filled_steps = steps

    def _is_sure(self, gap: FoundGap) -> bool:
        return not gap.readings and exp(gap.candidates[0].score or 0) >= self.settings.fill_probability
