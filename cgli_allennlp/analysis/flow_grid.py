"""Reads the grid of entities off a flow graph."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from cgli_allennlp.flow import names
from cgli_allennlp.flow.describing import short_name
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.tracks import ThingState, Trajectory, place_text, trajectories
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.propara.types import UNKNOWN, Entity
from cgli_allennlp.text.passage import aliases


def entity_names(replay: Replay) -> list[str]:
    """Returns a name for each thing: the supplies first, then the other materials, tools and results."""
    short = [short_name(replay, index) for index in range(len(replay.things))]
    counts = Counter(short)
    # "Sugar" would not tell the white sugar from the brown.
    return [
        thing.name if counts[name] > 1 else name for thing, name in zip(replay.things, short, strict=True)
    ]


def grid_entities(
    flow: Flow, replay: Replay, wanted: Sequence[str], gone: Collection[str] = ()
) -> tuple[Entity, ...]:
    """Follows the things with these names. One that no step handles is somewhere unknown throughout.

    `gone` names the things that a conflict says are used after they were discarded.
    """
    found = list(zip(entity_names(replay), trajectories(flow), strict=True))
    entities, unclaimed = [], list(found)
    for name in wanted:
        # Two things may share a name, and then each takes its turn.
        match = next((one for one in unclaimed if one[0] == name), None) or _closest(name, found)
        unclaimed = [one for one in unclaimed if one is not match]
        entities.append(
            _entity(flow, name, match[1] if name in gone else _never_all_gone(match[1]))
            if match
            else _untouched(flow, name)
        )
    return tuple(entities)


def _closest(name: str, found: list[tuple[str, Trajectory]]) -> tuple[str, Trajectory] | None:
    def agrees(own: str, trajectory: Trajectory) -> bool:
        return any(
            names.names_same_thing(alias, other)
            for alias in aliases(name)
            for other in (own, trajectory.thing.name)
        )

    agreeing = (one for one in found if agrees(*one))
    return min(agreeing, key=lambda one: one[1].thing.kind == ThingKind.EQUIPMENT, default=None)


def _never_all_gone(trajectory: Trajectory) -> Trajectory:
    """If a supply is used again, and that is no conflict, then only a part of it was discarded."""
    if trajectory.thing.kind == ThingKind.RESULT:
        return trajectory
    last = max((index for index, state in enumerate(trajectory.states) if state.exists), default=0)
    states = [
        state._replace(exists=state.exists or index < last) for index, state in enumerate(trajectory.states)
    ]
    return replace(trajectory, states=states)


def _entity(flow: Flow, name: str, trajectory: Trajectory) -> Entity:
    entity = Entity.from_states(name, tuple(place_text(flow, state) for state in trajectory.states))
    confidence = tuple(_confidence(flow, *pair) for pair in pairwise(trajectory.states))
    return replace(entity, spans=tuple(state.place for state in trajectory.states), confidence=confidence)


def _confidence(flow: Flow, before: ThingState, after: ThingState) -> float:
    """A thing that no action has touched is surely as it was. Otherwise its last action answers for it."""
    if after.action is None or not flow.actions:
        return 1.0
    action = flow.actions[after.action]
    confidences = [action.confidence, action.place_confidence if after.place != before.place else None]
    return min((one for one in confidences if one is not None), default=1.0)


def _untouched(flow: Flow, name: str) -> Entity:
    steps = len(flow.instructions.sentences)
    entity = Entity.from_states(name, (UNKNOWN,) * (steps + 1))
    return replace(entity, spans=(None,) * (steps + 1), confidence=(1.0,) * steps)
