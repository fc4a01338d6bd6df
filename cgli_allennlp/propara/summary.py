"""A grid's inputs, outputs, conversions and moves, by the leaderboard's rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from cgli_allennlp.propara.types import ABSENT, Action, Entity


@dataclass(frozen=True)
class Move:
    """Says that a `step` moves an `entity`, both by index, from `origin` to `destination`."""

    entity: int
    step: int
    origin: Annotated[str, Field(alias="from")]
    destination: Annotated[str, Field(alias="to")]


@dataclass(frozen=True)
class Conversion:
    """Says that a `step` turns the `destroyed` entities into the `created` ones, at these `locations`."""

    step: int
    destroyed: tuple[int, ...]
    created: tuple[int, ...]
    locations: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    """Holds the answers to the leaderboard's four questions. Entities are given by their indices.

    # Parameters

    inputs : The entities that the process destroys, and does not create.
    outputs : The entities that the process creates, and does not destroy.
    conversions : The steps that turn some entities into others.
    moves : The steps that move an entity.
    """

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    conversions: tuple[Conversion, ...]
    moves: tuple[Move, ...]


def summarize(entities: Sequence[Entity]) -> Summary:
    """Returns the summary that follows from the changes of these `entities`."""
    actions, states = [entity.actions for entity in entities], [entity.states for entity in entities]
    return Summary(
        inputs=tuple(index for index, row in enumerate(actions) if _is_input(row)),
        outputs=tuple(index for index, row in enumerate(actions) if _is_output(row)),
        conversions=_conversions(states),
        moves=tuple(
            Move(index, step, before, after)
            for index, row in enumerate(states)
            for step, (before, after) in enumerate(pairwise(row))
            if actions[index][step] == Action.MOVE or ABSENT != before != after != ABSENT
        ),
    )


def _is_input(actions: Sequence[Action]) -> bool:
    return Action.CREATE not in actions and any(
        action == Action.DESTROY and Action.MOVE not in actions[step:] for step, action in enumerate(actions)
    )


def _is_output(actions: Sequence[Action]) -> bool:
    return Action.DESTROY not in actions and any(
        action == Action.CREATE and Action.MOVE not in actions[:step] for step, action in enumerate(actions)
    )


def _conversions(grid: Sequence[Sequence[str]]) -> tuple[Conversion, ...]:
    step_count = len(grid[0]) - 1 if grid else 0
    # For each step: entity -> where it appears, and entity -> where it last was.
    created: list[dict[int, str]] = [{} for _ in range(step_count)]
    destroyed: list[dict[int, str]] = [{} for _ in range(step_count)]
    for entity, states in enumerate(grid):
        for step, (before, after) in enumerate(pairwise(states)):
            if before == ABSENT != after:
                created[step][entity] = after
            elif before != ABSENT == after:
                destroyed[step][entity] = before

    conversions = []
    for step in range(step_count):
        gone, new = destroyed[step], created[step]
        places = [*new.values(), *gone.values()]
        # The official rule never looks ahead from the last two steps.
        if step < step_count - 2:
            if gone and not new and not destroyed[step + 1]:
                new = {entity: place for entity, place in created[step + 1].items() if entity not in gone}
                places += created[step + 1].values()
            elif new and not gone and not created[step + 1]:
                gone = {entity: place for entity, place in destroyed[step + 1].items() if entity not in new}
                places += destroyed[step + 1].values()
        if gone and new:
            conversions.append(Conversion(step, tuple(gone), tuple(new), tuple(sorted(set(places)))))
    return tuple(conversions)
