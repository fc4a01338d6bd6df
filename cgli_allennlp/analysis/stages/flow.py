"""Reads instructions with the flow model."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.documents.document import Document, Part
from cgli_allennlp.flow.formats.json_records import filler_score
from cgli_allennlp.flow.predictor import FlowPredictor
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Flow, Instructions, Omission
from cgli_allennlp.implicit.types import Candidate, FoundGap
from cgli_allennlp.plugin.loading import ModelError
from cgli_allennlp.text.spans import Span

logger = logging.getLogger(__name__)


class _Section(NamedTuple):
    text: Instructions
    first_sentence: int
    # Its supplies, by their index among the whole document's.
    lines: list[int]


class ReadFlow(Stage):
    """Predicts a graph for each section, joins them into one, and takes the gaps from it."""

    name = "flow"
    kinds = frozenset({DocumentKind.INSTRUCTIONS})
    _is_unavailable = False

    def takes(self, draft: Draft) -> bool:
        return super().takes(draft) and (
            not self._is_replaced() or (self.settings.find_conflicts and self._loads())
        )

    def _is_replaced(self) -> bool:
        """Says whether the user's own models give the grid and the references."""
        has_references = self.models.is_given("implicit") or not self.settings.find_references
        return self.models.is_given("propara") and has_references and not self.models.is_given("flow")

    def _loads(self) -> bool:
        """Trained archives need no network, so a user who brings them all can go on without our model."""
        try:
            return not self._is_unavailable and bool(self.models.predictor("flow"))
        except ModelError as error:
            logger.warning("Only the story model looks for conflicts, because %s", error)
            self._is_unavailable = True
            return False

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        sections = [list(_sections(draft)) for draft in drafts]
        texts = [section.text for own in sections for section in own]
        graphs = iter(self.models.typed("flow", FlowPredictor).graphs(texts))
        return [self._with_flow(draft, own, graphs) for draft, own in zip(drafts, sections, strict=True)]

    def _with_flow(self, draft: Draft, sections: list[_Section], graphs: Iterator[Flow]) -> Draft:
        """Takes the next graph for each section."""
        flow = _blank(draft.document)
        for section in sections:
            flow = _joined(flow, next(graphs), draft.document.steps, section.first_sentence, section.lines)
        gaps = tuple(map(_gap, flow.omissions)) if self.settings.find_references else ()
        return replace(draft, flow=flow, replay=Replay.of(flow), gaps=gaps)


def _sections(draft: Draft) -> Iterator[_Section]:
    supplies = draft.document.supplies
    for section in section_slices(draft.sources):
        steps = draft.document.steps[section]
        lines = [index for index, one in enumerate(supplies) if one.source.section == steps[0].source.section]
        text = Instructions(
            tuple(step.plain.text for step in steps),
            tuple(supplies[index].plain.text for index in lines),
            draft.title,
        )
        yield _Section(text, section.start, lines)


def _blank(document: Document) -> Flow:
    # A line without markup stays exactly as it was given.
    lines = (
        one.written if one.written.split() == one.plain.text.split() else one.plain.text
        for one in document.supplies
    )
    sentences, sections = zip(*((step.written, step.source.section) for step in document.steps), strict=True)
    return Flow(document.id, Instructions(sentences, tuple(lines), document.title, sections), (), ())


def _joined(
    whole: Flow, part: Flow, steps: Sequence[Part], first_sentence: int, lines: Sequence[int]
) -> Flow:
    """Adds a section's graph, with its offsets moved from the model's text to the writer's own."""
    first_action = len(whole.actions or ())

    def own(span: Span) -> Span:
        sentence = first_sentence + span.sentence
        return Span(sentence, *steps[sentence].plain.original_range(span.start, span.end) or (0, 1))

    actions = (
        replace(
            one,
            span=own(one.span),
            supplies=tuple(lines[supply] for supply in one.supplies),
            takes=tuple(first_action + index for index in one.takes),
            divides=tuple(first_action + index for index in one.divides),
            place=one.place and own(one.place),
        )
        for one in part.actions or ()
    )
    mentions = (
        replace(
            one,
            span=own(one.span),
            action=first_action + one.action,
            supplies=tuple(lines[supply] for supply in one.supplies),
            result=None if one.result is None else first_action + one.result,
        )
        for one in part.mentions or ()
    )
    omissions = (
        replace(one, sentence=sentence, offset=steps[sentence].plain.original_offset(one.offset))
        for one in part.omissions
        for sentence in [first_sentence + one.sentence]
    )
    return replace(
        whole,
        actions=(*(whole.actions or ()), *actions),
        mentions=(*(whole.mentions or ()), *mentions),
        omissions=(*whole.omissions, *omissions),
    )


def _gap(omission: Omission) -> FoundGap:
    candidates = tuple(Candidate(filler.text, filler_score(filler)) for filler in omission.fillers)
    return FoundGap(omission.sentence, omission.offset, candidates, omission.readings)
