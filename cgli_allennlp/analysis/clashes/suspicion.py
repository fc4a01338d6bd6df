"""A conflict whose entity is known only by its name, and how an analysis takes it in."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cgli_allennlp.analysis.names import index_of, merged
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.conflicts import Contradiction


class Suspicion(NamedTuple):
    name: str
    conflict: Contradiction
    # The two steps as the TRIP model should read them, if it is to weigh them.
    story: tuple[str, ...] = ()

    def weighed(self, confidence: float) -> "Suspicion":
        return self._replace(conflict=replace(self.conflict, confidence=confidence))


def add_conflicts(analysis: Analysis, suspicions: Iterable[Suspicion]) -> None:
    """Keeps the first conflict for each pair of sentences, and has its entity tracked."""
    conflicts = {conflict.sentences: conflict for conflict in analysis.conflicts}
    names = [entity.name for entity in analysis.entities]
    for name, conflict, _ in sorted(suspicions, key=lambda one: one.conflict.sentences[::-1]):
        if conflict.sentences not in conflicts:
            names = merged(names, [name])
            reason = replace(conflict.reason, entity=index_of(name, names) or 0)
            confidence = round(conflict.confidence, 4)
            conflicts[conflict.sentences] = replace(conflict, reason=reason, confidence=confidence)
    analysis.entities += tuple(map(Entity, names[len(analysis.entities) :]))
    analysis.conflicts = tuple(sorted(conflicts.values(), key=lambda one: one.sentences[::-1]))
