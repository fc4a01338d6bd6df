"""Shows each conflict in the grid. Different models give the two, so they could otherwise disagree."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Entity, Paragraph
from cgli_allennlp.report.views import Step
from cgli_allennlp.text.conflicts import Contradiction
from cgli_allennlp.trip.wording import state_phrases


def agreeing_grid(paragraph: Paragraph, conflicts: Sequence[Contradiction]) -> Paragraph:
    """Returns the grid with each conflict's entity gone, or still there, as the conflict says."""
    entities = list(paragraph.entities)
    for conflict in conflicts:
        entities[conflict.reason.entity] = _agreeing(entities[conflict.reason.entity], conflict)
    return replace(paragraph, entities=tuple(entities))


def with_conflicts(steps: Sequence[Step], conflicts: Sequence[Contradiction]) -> list[Step]:
    """Returns the steps with each conflict's two cells saying what is left and what is needed."""
    marked = list(steps)
    for conflict in conflicts:
        reason = conflict.reason
        effect, needed = state_phrases(reason)
        remarks = (f"left {effect}", f"needed {needed}")
        for step, remark in zip(
            conflict.sentences, ("needed later", "used, but gone") if reason.is_gone else remarks, strict=True
        ):
            cells = list(marked[step].cells)
            cells[reason.entity] = replace(cells[reason.entity], conflict=remark)
            marked[step] = replace(marked[step], cells=tuple(cells))
    return marked


def _agreeing(entity: Entity, conflict: Contradiction) -> Entity:
    (cause, use), states = conflict.sentences, list(entity.states)
    if conflict.reason.is_gone:
        # It stays gone for as long as the tracker has it, since it would otherwise seem to be made again.
        end = use + 1 + len(list(takewhile(lambda state: state != ABSENT, states[use + 1 :])))
        states[cause + 1 : end] = [ABSENT] * (end - cause - 1)
    else:
        states[cause + 1 : use + 1] = [
            UNKNOWN if one == ABSENT else one for one in states[cause + 1 : use + 1]
        ]
    if tuple(states) == entity.states:
        return entity
    changed = Entity.from_states(entity.name, tuple(states))
    confidence = (
        confidence if old.action == new.action else conflict.confidence
        for confidence, old, new in zip(entity.confidence, entity.changes, changed.changes, strict=False)
    )
    spans = (None if state == ABSENT else span for span, state in zip(entity.spans, states, strict=False))
    return replace(changed, spans=tuple(spans), confidence=tuple(confidence))
