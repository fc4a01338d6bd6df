"""Follows each entity through the steps."""

from dataclasses import replace

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.flow_grid import grid_entities
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.propara.predictor import ProParaPredictor
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


class TrackEntities(Stage):
    """Fills in where each entity is after each step, with the ProPara model."""

    name = "grid"

    def takes(self, draft: Draft) -> bool:
        return bool(draft.entities) and (not draft.flow or self.models.is_given("propara"))

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        grids = self.models.typed("propara", ProParaPredictor).track(list(map(_paragraph, drafts)))
        return list(map(_with_grid, drafts, grids))


class ReadGridOffFlow(Stage):
    """Fills in the same for instructions, from their graph."""

    name = "flow_grid"

    def takes(self, draft: Draft) -> bool:
        return bool(draft.flow) and not self.models.is_given("propara")

    def run(self, draft: Draft) -> Draft:
        assert draft.flow
        names = [entity.name for entity in draft.entities]
        return replace(draft, entities=grid_entities(draft.flow, names, draft.replay))


def _paragraph(draft: Draft) -> Paragraph:
    sentences = tuple(sentence.text for sentence in draft.sentences)
    check_text(sentences, tuple(entity.name for entity in draft.entities))
    return Paragraph(draft.document.id, sentences, draft.entities, draft.title)


def _with_grid(draft: Draft, grid: Paragraph) -> Draft:
    """Moves the spans from the sentences that the model read to the writer's own."""
    sentences = draft.sentences

    def own_span(span: Span | None) -> Span | None:
        found = span and sentences[span.sentence].original_range(span.start, span.end)
        return Span(span.sentence, *found) if span and found else None

    entities = (replace(entity, spans=tuple(map(own_span, entity.spans))) for entity in grid.entities)
    return replace(draft, entities=tuple(entities))
