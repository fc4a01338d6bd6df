"""The actions and mentions of a flow graph, as JSON."""

import re
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from cgli_allennlp.flow.formats.links import with_divisions
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.types import (
    DISCARDED,
    UNKNOWN,
    Action,
    ActionKind,
    Flow,
    Instructions,
    Mention,
    MentionKind,
)
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import object_list, optional_number, whole_number
from cgli_allennlp.text.spans import Span

Kind = TypeVar("Kind", bound=StrEnum)


def with_graph(flow: Flow, record: JsonObject) -> Flow:
    """Adds a record's actions, and its mentions if it has any."""
    actions: list[Action] = []
    records = object_list(record, "actions")
    for index, action in enumerate(records):
        with located(f"action {index}"):
            actions.append(_action(action, flow.instructions, actions))
    mentions = None
    if "mentions" in record:
        listed = object_list(record, "mentions")
        mentions = tuple(
            sorted((_mention(one, flow.instructions, actions) for one in listed), key=lambda one: one.span)
        )
    says_divisions = any("divides" in action for action in records)
    flow = replace(
        flow, actions=tuple(actions) if says_divisions else with_divisions(actions), mentions=mentions
    )
    return flow if any("place" in action for action in records) else _with_stated_places(flow)


def to_json(flow: Flow) -> JsonObject:
    """Returns the "actions" and the "mentions" of `flow`."""
    replay = Replay.of(flow)
    # With no list, the supplies of the output are the things that the steps bring in.
    brought_in = [index for index, thing in enumerate(replay.things) if thing.kind == ThingKind.UNLISTED]
    numbers = {} if flow.instructions.supplies else {thing: number for number, thing in enumerate(brought_in)}

    def supplies(own: tuple[int, ...], mentions: list[Mention]) -> list[int]:
        named = (thing for mention in mentions for thing in replay.things.named_by(mention.span))
        return sorted({*own, *(numbers[thing] for thing in named if thing in numbers)})

    actions = [
        action.span._asdict()
        | {
            "supplies": supplies(
                action.supplies, [one for one in replay.mentions_of(index) if one.kind == MentionKind.NEW]
            ),
            "takes": list(action.takes),
            "divides": list(action.divides),
            "kind": action.kind and action.kind.value,
            "place": action.place and list(action.place),
            "confidence": action.confidence,
            "place_confidence": action.place_confidence,
            "left_over": action.left_over,
        }
        for index, action in enumerate(replay.actions)
    ]
    mentions = [
        mention.span._asdict()
        | {
            "kind": mention.kind.value,
            "action": mention.action,
            "supplies": supplies(mention.supplies, [mention]),
            "result": mention.result,
            "unmade": mention.unmade,
            "confidence": mention.confidence,
        }
        for mention in flow.mentions or ()
    ]
    return {"actions": actions} | ({} if flow.mentions is None else {"mentions": mentions})


def indices(record: JsonObject, key: str, count: int) -> tuple[int, ...]:
    """Returns the distinct indices that `record` lists under `key`, each of which must be below `count`."""
    values = record.get(key) or []
    if not isinstance(values, list):
        raise InputError(f'"{key}" is not a list. Write it as [0, 2].')
    if values and not count:
        raise InputError(f'"{key}" is {values}, but there is nothing before it to name. Leave it empty.')
    return tuple(sorted({whole_number(value, f'an index in "{key}"', range(count)) for value in values}))


def span_from_json(values: object, instructions: Instructions) -> Span:
    """Reads `[sentence, start, end]`, which must lie inside the `instructions`."""
    if not isinstance(values, list) or len(values) != len(Span._fields):
        raise InputError(f"{values!r} is no span. Write it as [sentence, start, end].")
    sentence = whole_number(values[0], '"sentence"', range(len(instructions.sentences)))
    length = len(instructions.sentences[sentence])
    start = whole_number(values[1], '"start"', range(length))
    return Span(sentence, start, whole_number(values[2], '"end"', range(start + 1, length + 1)))


def _span(record: JsonObject, instructions: Instructions) -> Span:
    return span_from_json([record.get(key) for key in Span._fields], instructions)


def _listed(record: JsonObject, instructions: Instructions) -> tuple[int, ...]:
    return indices(record, "supplies", len(instructions.supplies)) if instructions.supplies else ()


def _action(record: JsonObject, instructions: Instructions, earlier: list[Action]) -> Action:
    span, takes = _span(record, instructions), indices(record, "takes", len(earlier))
    if earlier and span < earlier[-1].span:
        raise InputError("its verb comes before the previous action's. List the actions in reading order.")
    if not set(divides := indices(record, "divides", len(earlier))) <= set(takes):
        raise InputError('it divides a result that it does not take. Add that action to "takes".')
    return Action(
        span,
        _listed(record, instructions),
        takes,
        divides,
        None if record.get("kind") is None else _kind(ActionKind, record["kind"]),
        None if record.get("place") is None else span_from_json(record["place"], instructions),
        optional_number(record, "confidence"),
        optional_number(record, "place_confidence"),
        optional_number(record, "left_over"),
    )


def _mention(record: JsonObject, instructions: Instructions, actions: list[Action]) -> Mention:
    with located("a mention"):
        action = whole_number(record.get("action"), '"action"', range(len(actions)))
        return Mention(
            _span(record, instructions),
            _kind(MentionKind, record.get("kind")),
            action,
            _listed(record, instructions),
            None
            if record.get("result") is None
            else whole_number(record["result"], '"result"', range(action)),
            optional_number(record, "unmade") or 0.0,
            optional_number(record, "confidence"),
        )


def _kind(kinds: type[Kind], value: object) -> Kind:
    if not isinstance(value, str) or value not in list(kinds):
        raise InputError(f'"kind" is {value!r}. Write one of {", ".join(kinds)}.')
    return kinds(value)


def _with_stated_places(flow: Flow) -> Flow:
    """Where no action has a "place", each gets that of its supplies after its sentence."""
    if not flow.stated_tracks or not flow.instructions.supplies:
        return flow
    replay, actions = Replay.of(flow), []
    for action, effect in zip(replay.actions, replay.effects, strict=True):
        tracks = (
            flow.stated_tracks[one] for one in sorted(effect.result.contents) if one < len(flow.stated_tracks)
        )
        stated = [track.places[action.span.sentence] for track in tracks]
        spans = (_latest(text, flow.instructions, action.span.sentence) for text in stated)
        actions.append(replace(action, place=next(filter(None, spans), None)))
    return replace(flow, actions=tuple(actions))


def _latest(text: str, instructions: Instructions, last_sentence: int) -> Span | None:
    pattern = re.compile(rf"\b{re.escape(text)}\b", re.IGNORECASE)
    for sentence in range(last_sentence, -1, -1) if text not in (UNKNOWN, DISCARDED, "") else ():
        if found := pattern.search(instructions.sentences[sentence]):
            return Span(sentence, *found.span())
    return None
