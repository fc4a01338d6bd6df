"""Flow graphs as JSON objects: the predictor's output, and users' labels."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final, Literal, Self

from cgli_allennlp.flow.formats.json_keys import KeyRecord
from cgli_allennlp.flow.formats.json_text import FlowText, SupplyRecord, checked_indices, checked_span
from cgli_allennlp.flow.formats.links import with_divisions, with_stated_places
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import ThingKind
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import (
    Action,
    ActionKind,
    Flow,
    Genre,
    Instructions,
    Label,
    Mention,
    MentionKind,
)
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, stream_objects
from cgli_allennlp.io.shapes import NEVER_WRITTEN, Index, Number, Shape, dump, parse, within
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.spans import Span

TASK: Final = "flow"


class _Words(Shape):
    sentence: Index
    start: Index
    end: Index
    supplies: tuple[Index, ...] = ()
    """The supplies that an action brings in, or that a mention names."""

    def span(self, text: Instructions) -> Span:
        return checked_span(Span(self.sentence, self.start, self.end), text)

    def listed(self, text: Instructions) -> tuple[int, ...]:
        """With no list, the indices are of what the steps bring in, which the mentions say again."""
        return checked_indices(self.supplies, "supplies", len(text.supplies)) if text.supplies else ()


class ActionRecord(_Words):
    """A verb, and what it works on."""

    takes: tuple[Index, ...] = ()
    """The earlier actions whose results it takes."""
    divides: tuple[Index, ...] = ()
    """Those of `takes` of which it leaves a part behind."""
    kind: ActionKind | None = None
    place: Span | None = None
    """The `[sentence, start, end]` of what holds its result."""
    confidence: Number | None = None
    """The probability that it handles just the right supplies or, with no list, takes the right results."""
    place_confidence: Number | None = None
    left_over: Number | None = None
    """The probability that no later action takes its result."""

    def action(self, text: Instructions, earlier: list[Action]) -> Action:
        span, takes = self.span(text), checked_indices(self.takes, "takes", len(earlier))
        if earlier and span < earlier[-1].span:
            raise InputError(
                "its verb comes before the previous action's. List the actions in reading order."
            )
        if not set(self.divides) <= set(takes):
            raise InputError('it divides a result that it does not take. Add that action to "takes".')
        return Action(
            span,
            self.listed(text),
            takes,
            tuple(sorted(set(self.divides))),
            self.kind,
            self.place and checked_span(self.place, text),
            self.confidence,
            self.place_confidence,
            self.left_over,
        )


class MentionRecord(_Words):
    """The words for a thing that an action works on or with."""

    kind: MentionKind
    action: Index
    result: Index | None = None
    """The earlier action whose result it names."""
    unmade: Number = 0.0
    """The probability that it names a result which no earlier action has left."""
    confidence: Number | None = None

    def mention(self, text: Instructions, actions: int) -> Mention:
        within(self.action, '"action"', range(actions))
        if self.result is not None:
            within(self.result, '"result"', range(self.action))
        return Mention(
            self.span(text),
            self.kind,
            self.action,
            self.listed(text),
            self.result,
            self.unmade,
            self.confidence,
        )


class FlowGraph(FlowText):
    """What each action of a set of instructions takes, and where its result is."""

    task: Literal["flow"] = TASK
    actions: tuple[ActionRecord, ...] | None = None
    mentions: tuple[MentionRecord, ...] | None = None
    implicit_references: tuple[FoundGap, ...] = ()
    genre: Annotated[Genre | None, NEVER_WRITTEN] = None
    """Labels may say what kind of text they are for, since each kind is calibrated apart."""

    @classmethod
    def of(cls, flow: Flow) -> Self:
        replay, text = Replay.of(flow), flow.instructions
        # With no list, the supplies of the output are the things that the steps bring in.
        brought_in = [index for index, thing in enumerate(replay.things) if thing.kind == ThingKind.UNLISTED]
        numbers = {} if text.supplies else {thing: number for number, thing in enumerate(brought_in)}

        def fields(node: Action | Mention, mentions: list[Mention]) -> JsonObject:
            named = (thing for mention in mentions for thing in replay.things.named_by(mention.span))
            supplies = sorted({*node.supplies, *(numbers[thing] for thing in named if thing in numbers)})
            return vars(node) | node.span._asdict() | {"supplies": supplies}

        def new_things(action: int) -> list[Mention]:
            return [one for one in replay.mentions_of(action) if one.kind == MentionKind.NEW]

        return cls(
            id=flow.id,
            title=text.title,
            sentences=text.sentences,
            supplies=tuple(SupplyRecord.of(track, bool(text.supplies)) for track in supply_tracks(flow)),
            actions=tuple(
                ActionRecord(**fields(action, new_things(index)))
                for index, action in enumerate(replay.actions)
            ),
            mentions=None
            if flow.mentions is None
            else tuple(MentionRecord(**fields(one, [one])) for one in flow.mentions),
            implicit_references=flow.gaps,
        )

    def flow(self) -> Flow:
        text = self.instructions()
        gaps = tuple(gap.checked_in(text.sentences) for gap in self.implicit_references)
        flow = Flow(self.id, text, gaps=gaps, genre=self.genre)
        if any("places" in supply.model_fields_set for supply in self.supplies):
            flow = replace(flow, stated_tracks=tuple(one.track(len(text.sentences)) for one in self.supplies))
        if self.actions is None:
            return flow
        for result in (gap.result for gap in gaps if gap.result is not None):
            within(result, 'a gap\'s "result"', range(len(self.actions)))
        flow = replace(flow, actions=_actions(self.actions, text), mentions=self._mentions(text))
        if any(action.place for action in self.actions):
            return flow
        if flow.stated_tracks and text.supplies:
            return with_stated_places(flow)
        # Labels that mark the mentions would have marked a place, had there been one.
        return replace(flow, unlabelled=frozenset({Label.PLACES})) if self.mentions is None else flow

    def _mentions(self, text: Instructions) -> tuple[Mention, ...] | None:
        if self.mentions is None:
            return None
        with located("a mention"):
            found = [one.mention(text, len(self.actions or ())) for one in self.mentions]
        return tuple(sorted(found, key=lambda one: one.span))


def _actions(records: tuple[ActionRecord, ...], text: Instructions) -> tuple[Action, ...]:
    actions: list[Action] = []
    for index, record in enumerate(records):
        with located(f"action {index}"):
            actions.append(record.action(text, actions))
    says_divisions = any("divides" in record.model_fields_set for record in records)
    return tuple(actions) if says_divisions else with_divisions(actions)


def read(path: Path) -> list[Flow]:
    flows = []
    for number, record in stream_objects(path):
        with located(path, number):
            flows.append(from_json(record))
    if not flows:
        raise InputError(f"{path}: the file is empty. Add a procedure, or check the path.")
    return flows


def from_json(record: JsonObject) -> Flow:
    """Returns the procedure in `record`, with its graph or its answer key if it has one."""
    return (parse(KeyRecord, record) if "verbs" in record else parse(FlowGraph, record)).flow()


def to_json(flow: Flow) -> JsonObject:
    record = dump(FlowGraph.of(flow))
    if flow.mentions is None:
        del record["mentions"]
    return record
