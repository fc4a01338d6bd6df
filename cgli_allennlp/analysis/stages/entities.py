"""Decides which entities are tracked."""

import logging

from cgli_allennlp.analysis.flow_grid import entity_names
from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.names import merged, supply_names
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.stages.base import Stage, filled_parses_of, parses_of
from cgli_allennlp.documents.document import Document
from cgli_allennlp.modules.entity_finder import Participants
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.mentions import absent_names
from cgli_allennlp.text.passage import Passage

logger = logging.getLogger(__name__)


class ChooseEntities(Stage):
    """Takes the user's names, or else the supplies and what a finder finds, and then the added names."""

    assigns = Answer.ENTITIES

    def run(self, analysis: Analysis) -> None:
        document = analysis.document
        _warn_of_absent_names(document)
        names = self._found(analysis) if document.entities is None else document.entities
        analysis.entities = tuple(map(Entity, merged(names, document.added_entities)))

    def _found(self, analysis: Analysis) -> list[str]:
        if analysis.replay and not self.settings.entity_finder:
            return entity_names(analysis.replay)
        finder = self.settings.entity_finder or Participants()
        found = finder.from_parses(filled_parses_of(analysis), analysis.document.plain_title)
        return merged([], [*supply_names(analysis.document, parses_of(analysis)), *found])


def _warn_of_absent_names(document: Document) -> None:
    names = (*(document.entities or ()), *document.added_entities)
    texts = tuple(part.plain.text for part in (*document.steps, *document.supplies))
    for name in absent_names(Passage(texts, names, document.plain_title)) if names else ():
        logger.warning('%s: "%s" is not in the text. Check its spelling.', document.id or "the text", name)
