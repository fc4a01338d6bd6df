"""Decides which entities are tracked."""

import logging
from dataclasses import replace

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.flow_grid import entity_names
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.names import merged, supply_names
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.entity_finder import EntityFinder
from cgli_allennlp.text.mentions import absent_names
from cgli_allennlp.text.passage import Passage

logger = logging.getLogger(__name__)


class ChooseEntities(Stage):
    """Takes the user's names, or else the supplies and what `finder` finds, and then the added names."""

    name = "entities"

    def __init__(self, models: Models, settings: Settings, finder: EntityFinder | None = None) -> None:
        super().__init__(models, settings)
        self._has_own_finder = finder is not None
        self._finder = finder or EntityFinder.by_name(EntityFinder.default_implementation)()

    def run(self, draft: Draft) -> Draft:
        _warn_of_absent_names(draft)
        names = self._found(draft) if draft.given_entities is None else draft.given_entities
        return replace(draft, entities=tuple(map(Entity, merged(names, draft.added_entities))))

    def _found(self, draft: Draft) -> list[str]:
        if draft.flow and not self._has_own_finder:
            return entity_names(draft.flow, draft.replay)
        return merged(
            [], [*supply_names(draft.document), *self._finder.from_parses(draft.parses, draft.title)]
        )


def _warn_of_absent_names(draft: Draft) -> None:
    document, names = draft.document, (*(draft.given_entities or ()), *draft.added_entities)
    texts = tuple(part.plain.text for part in (*document.steps, *document.supplies))
    for name in absent_names(Passage(texts, names, draft.title)) if names else ():
        logger.warning('%s: "%s" is not in the text. Check its spelling.', document.id or "the text", name)
