"""Reads off a flow graph where each thing is after each sentence."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import Thing, ThingKind
from cgli_allennlp.flow.types import DISCARDED, UNKNOWN, ActionKind, Flow, MentionKind, Track
from cgli_allennlp.text.spans import Span


class ThingState(NamedTuple):
    """Says where a thing is, and which action put it there."""

    exists: bool = True
    place: Span | None = None
    action: int | None = None


@dataclass
class Trajectory:
    """Holds a thing's state before the first sentence and after each one."""

    thing: Thing
    states: list[ThingState]
    # The sentences that act on it, alone or in a mixture.
    steps: set[int] = field(default_factory=set)


def trajectories(flow: Flow) -> list[Trajectory]:
    """Returns a trajectory for each thing, in the order of `Things`."""
    replay = Replay.of(flow)
    found = [Trajectory(thing, [ThingState(thing.kind != ThingKind.RESULT)]) for thing in replay.things]
    now = [trajectory.states[0] for trajectory in found]
    carried = _results_carried(replay)
    by_sentence = defaultdict(list)
    for index, action in enumerate(replay.actions):
        by_sentence[action.span.sentence].append(index)
    for sentence in range(len(flow.instructions.sentences)):
        for index in by_sentence[sentence]:
            action, effect = replay.actions[index], replay.effects[index]
            is_discard = action.kind == ActionKind.DISCARD
            named = {thing for one in replay.mentions_of(index) for thing in replay.things.named_by(one.span)}
            tools = {thing for thing in named if found[thing].thing.kind != ThingKind.LISTED}
            for thing in effect.handled | carried[index] | tools:
                found[thing].steps.add(sentence)
            for thing in effect.moved | (set() if is_discard else carried[index]):
                now[thing] = ThingState(True, _first_words(replay, action.place, thing), index)
            for thing in effect.discarded | (carried[index] if is_discard and not action.divides else set()):
                now[thing] = ThingState(False, None, index)
        for trajectory, state in zip(found, now, strict=True):
            trajectory.states.append(state)
    return found


def supply_tracks(flow: Flow) -> tuple[Track, ...]:
    """Follows each listed supply or, where there is no list, each supply that the steps bring in."""
    if flow.stated_tracks is not None:
        return flow.stated_tracks
    lines, kind = (
        flow.instructions.supplies,
        ThingKind.LISTED if flow.instructions.supplies else ThingKind.UNLISTED,
    )
    return tuple(
        Track(
            lines[index] if lines else trajectory.thing.name,
            tuple(sorted(trajectory.steps)),
            tuple(place_text(flow, state) for state in trajectory.states[1:]),
        )
        for index, trajectory in enumerate(trajectories(flow))
        if trajectory.thing.kind == kind
    )


def place_text(flow: Flow, state: ThingState) -> str:
    """Returns the words for the place in `state`: "?" if it is not known, and "-" if the thing is gone."""
    if not state.exists:
        return DISCARDED
    return flow.instructions.text(state.place) if state.place else UNKNOWN


def _first_words(replay: Replay, place: Span | None, held: int) -> Span | None:
    """Keeps one name for a container, so that "the skillet" after "a large skillet" is no move."""
    container = replay.things.at(place)
    if container == held:
        return None
    return place if container is None else replay.things[container].mentions[0].span


def _results_carried(replay: Replay) -> list[set[int]]:
    """Returns, for each action, the named results, such as "batter", that it makes or passes on."""
    made: dict[int, set[int]] = defaultdict(set)
    for index, thing in enumerate(replay.things):
        for mention in thing.mentions if thing.kind == ThingKind.RESULT else ():
            is_own = mention.kind == MentionKind.PRODUCT or mention.result is None
            made[mention.action if is_own else _maker(replay, mention.result or 0)].add(index)
    carried: list[set[int]] = []
    for index, effect in enumerate(replay.effects):
        # Of a divided result, only what the action names goes with it: the supernatant, and not the pellet.
        makers = (one.action for one in effect.taken)
        passed = (carried[one] & effect.named if one in effect.divided else carried[one] for one in makers)
        carried.append(made[index].union(*passed))
    return carried


def _maker(replay: Replay, result: int) -> int:
    """Returns the action that gave a result its make-up, before any that only moved or changed it."""
    while (action := replay.actions[result]).kind in (ActionKind.MOVE, ActionKind.CHANGE):
        if len(action.takes) != 1 or action.supplies or action.divides:
            break
        result = replay.effects[result].taken[0].action
    return result
