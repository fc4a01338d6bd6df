"""Finds what is left unsaid."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.implicit.gap_finding import Text
from cgli_allennlp.implicit.predictor import ImplicitReferencePredictor
from cgli_allennlp.implicit.types import FoundGap
from cgli_allennlp.text.syntax import Parsed, parse


class FindReferences(Stage):
    """Finds each section's gaps, and fills in the confident ones for the stages after it."""

    name = "references"

    def takes(self, draft: Draft) -> bool:
        is_answered = draft.flow and not self.models.is_given("implicit")
        return self.settings.find_references and not is_answered

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        sections = [list(section_slices(draft.sources)) for draft in drafts]
        texts = [
            Text(draft.document.parses[section], draft.title)
            for draft, own in zip(drafts, sections, strict=True)
            for section in own
        ]
        finder = self.models.typed("implicit", ImplicitReferencePredictor).finder
        found = iter(finder.find(texts, self.settings.candidates_per_gap))
        gaps = (
            [replace(gap, sentence=section.start + gap.sentence) for section in own for gap in next(found)]
            for own in sections
        )
        return list(map(self._with_gaps, drafts, gaps))

    def _with_gaps(self, draft: Draft, gaps: list[FoundGap]) -> Draft:
        steps = draft.document.steps
        sure = list(filter(self._is_sure, gaps)) if self.settings.fill_references else []
        own = (replace(gap, offset=steps[gap.sentence].plain.original_offset(gap.offset)) for gap in gaps)
        return replace(draft, gaps=tuple(own), filled=_filled(draft, sure) if sure else ())

    def _is_sure(self, gap: FoundGap) -> bool:
        return not gap.readings and exp(gap.candidates[0].score or 0) >= self.settings.fill_probability


def _filled(draft: Draft, gaps: Sequence[FoundGap]) -> tuple[tuple[Rewritten, Parsed], ...]:
    sentences = [step.plain for step in draft.document.steps]
    # From the end, so that an insertion moves no offset that is still to be used.
    for gap in reversed(gaps):
        sentences[gap.sentence] = sentences[gap.sentence].with_insertion(gap.offset, gap.candidates[0].text)
    return tuple(
        (sentence, parsed if parsed.text == sentence.text else parse(sentence.text))
        for sentence, parsed in zip(sentences, draft.document.parses, strict=True)
    )
