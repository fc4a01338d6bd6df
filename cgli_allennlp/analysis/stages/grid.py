"""Follows each entity through the steps."""

from dataclasses import replace

from cgli_allennlp.analysis.draft import DocumentKind, Draft
from cgli_allennlp.analysis.instructions import nudge
from cgli_allennlp.analysis.names import index_of, supply_names
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.propara.predictor import ProParaPredictor
from cgli_allennlp.propara.reading import Reading
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


class TrackEntities(Stage):
    """Fills in where each entity is after each step, with the ProPara model."""

    name = "grid"

    def takes(self, draft: Draft) -> bool:
        return super().takes(draft) and bool(draft.entities)

    def __call__(self, drafts: list[Draft]) -> list[Draft]:
        paragraphs = list(map(_paragraph, drafts))

        def follow_commands(index: int, reading: Reading) -> None:
            draft = drafts[index]
            if draft.kind == DocumentKind.INSTRUCTIONS:
                nudge(reading, paragraphs[index].passage, draft.parses, _supplies(draft))

        grids = self.models.typed("propara", ProParaPredictor).track(paragraphs, follow_commands)
        return list(map(_with_grid, drafts, grids))


def _paragraph(draft: Draft) -> Paragraph:
    sentences = tuple(sentence.text for sentence in draft.sentences)
    check_text(sentences, tuple(entity.name for entity in draft.entities))
    return Paragraph(draft.document.id, sentences, draft.entities, draft.title)


def _supplies(draft: Draft) -> list[int]:
    names = supply_names(draft.document)
    return [index for index, entity in enumerate(draft.entities) if index_of(entity.name, names) is not None]


def _with_grid(draft: Draft, grid: Paragraph) -> Draft:
    """Moves the spans from the sentences that the model read to the writer's own."""
    sentences = draft.sentences

    def own_span(span: Span | None) -> Span | None:
        found = span and sentences[span.sentence].original_range(span.start, span.end)
        return Span(span.sentence, *found) if span and found else None

    entities = (replace(entity, spans=tuple(map(own_span, entity.spans))) for entity in grid.entities)
    return replace(draft, entities=tuple(entities))
