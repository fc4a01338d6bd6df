"""Reads instructions with the flow model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.sections import section_slices
from cgli_allennlp.analysis.stages.base import Stage
from cgli_allennlp.documents.document import Document, Part
from cgli_allennlp.flow import names
from cgli_allennlp.flow.predictor import FlowPredictor
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Flow, Instructions, Mention
from cgli_allennlp.text.spans import Span


class _Section(NamedTuple):
    text: Instructions
    first_sentence: int
    # Its supplies, by their index among the whole document's.
    lines: list[int]


class ReadFlow(Stage):
    """Predicts a graph for each section, and joins them into one."""

    assigns = Answer.FLOW

    def __call__(self, analyses: list[Analysis]) -> None:
        sections = [list(_sections(analysis)) for analysis in analyses]
        texts = [section.text for own in sections for section in own]
        graphs = iter(self.models.typed("flow", FlowPredictor).graphs(texts))
        for analysis, own in zip(analyses, sections, strict=True):
            flow = _blank(analysis.document)
            for section in own:
                flow = _joined(
                    flow, next(graphs), analysis.document.steps, section.first_sentence, section.lines
                )
            flow = _with_named_groups(flow, analysis.document.supplies)
            analysis.flow, analysis.replay = flow, Replay.of(flow)


class TakeFlowGaps(Stage):
    needs = (Answer.FLOW,)
    assigns = Answer.REFERENCES

    def run(self, analysis: Analysis) -> None:
        assert analysis.flow
        analysis.implicit_references = analysis.flow.gaps


def _with_named_groups(flow: Flow, supplies: Sequence[Part]) -> Flow:
    """Points "the crumble" at what is made of the lines under "For the crumble". No model sees that."""
    groups = [names.head(one.group) if one.group else None for one in supplies]
    if not any(groups):
        return flow
    effects = Replay.of(flow).effects

    def resolved(mention: Mention) -> Mention:
        name = names.head(flow.instructions.text(mention.span))
        lines = {index for index, group in enumerate(groups) if group == name}
        taken = (one for one in effects[mention.action].taken if one.contents & lines)
        meant = max(taken, key=lambda one: len(one.contents & lines), default=None)
        return replace(mention, result=meant.action) if meant and mention.result is not None else mention

    return replace(flow, mentions=tuple(map(resolved, flow.mentions or ())))


def _sections(analysis: Analysis) -> Iterator[_Section]:
    document = analysis.document
    for section in section_slices(analysis.sources):
        steps = document.steps[section]
        lines = [
            at for at, one in enumerate(document.supplies) if one.source.section == steps[0].source.section
        ]
        text = Instructions(
            tuple(step.plain.text for step in steps),
            tuple(document.supplies[index].plain.text for index in lines),
            document.plain_title,
        )
        yield _Section(text, section.start, lines)


def _blank(document: Document) -> Flow:
    # A line without markup stays exactly as it was given.
    lines = (
        one.text if one.text.split() == one.plain.text.split() else one.plain.text
        for one in document.supplies
    )
    sentences, sections = zip(*((step.text, step.source.section) for step in document.steps), strict=True)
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
    gaps = (
        replace(
            one,
            sentence=sentence,
            offset=steps[sentence].plain.original_offset(one.offset),
            result=None if one.result is None else first_action + one.result,
        )
        for one in part.gaps
        for sentence in [first_sentence + one.sentence]
    )
    return replace(
        whole,
        actions=(*(whole.actions or ()), *actions),
        mentions=(*(whole.mentions or ()), *mentions),
        gaps=(*whole.gaps, *gaps),
        genre=whole.genre or part.genre,
    )
