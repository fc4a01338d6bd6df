"""Follows each entity through the steps."""

from dataclasses import replace

from cgli_allennlp.analysis.flow_grid import grid_entities
from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.stages.base import Stage, parses_of
from cgli_allennlp.analysis.story_grid import said_changes
from cgli_allennlp.propara.predictor import ProParaPredictor
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


class TrackEntities(Stage):
    """Fills in where each entity is after each step, with the ProPara model."""

    needs = (Answer.ENTITIES,)
    assigns = Answer.GRID

    def __call__(self, analyses: list[Analysis]) -> None:
        if analyses := [one for one in analyses if one.entities]:
            grids = self.models.typed("propara", ProParaPredictor).track(list(map(_paragraph, analyses)))
            for analysis, grid in zip(analyses, grids, strict=True):
                analysis.entities = tuple(_with_own_spans(entity, analysis) for entity in grid.entities)


class TrackStory(TrackEntities):
    """The ProPara model learned from natural processes, so a story keeps only the changes that it says."""

    def __call__(self, analyses: list[Analysis]) -> None:
        super().__call__(analyses)
        for analysis in analyses:
            analysis.entities = tuple(said_changes(one, parses_of(analysis)) for one in analysis.entities)


class ReadGridOffFlow(Stage):
    """Fills in the same from the graph of instructions."""

    needs = (Answer.FLOW, Answer.ENTITIES)
    assigns = Answer.GRID

    def run(self, analysis: Analysis) -> None:
        assert analysis.flow and analysis.replay
        names = [entity.name for entity in analysis.entities]
        gone = {names[one.reason.entity] for one in analysis.conflicts if one.reason.is_gone}
        analysis.entities = grid_entities(analysis.flow, analysis.replay, names, gone)


def _paragraph(analysis: Analysis) -> Paragraph:
    sentences = tuple(sentence.text for sentence in analysis.filled_steps)
    check_text(sentences, tuple(entity.name for entity in analysis.entities))
    return Paragraph(analysis.id, sentences, analysis.entities, analysis.document.plain_title)


def _with_own_spans(entity: Entity, analysis: Analysis) -> Entity:
    """Moves the spans from the sentences that the model read to the writer's own."""
    sentences = analysis.filled_steps

    def own_span(span: Span | None) -> Span | None:
        found = span and sentences[span.sentence].original_range(span.start, span.end)
        return Span(span.sentence, *found) if span and found else None

    return replace(entity, spans=tuple(map(own_span, entity.spans)))
