"""Carries out a flow graph's actions in order, and keeps track of what is where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cgli_allennlp.flow import names
from cgli_allennlp.flow.things import ThingKind, Things, is_material
from cgli_allennlp.flow.types import Action, ActionKind, Flow, Instructions, Mention, MentionKind
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.word_lists import word_set

_PLACING_WORDS = word_set("grammar.places")
_OWNER_LINKS = word_set("grammar.owner_links")
_TAKING_OUT = (ActionKind.SEPARATE, ActionKind.DISCARD)


@dataclass(frozen=True)
class Result:
    """Describes what an action has left."""

    action: int
    # The listed and unlisted supplies that are in it, by their index among the things.
    contents: frozenset[int]
    place: Span | None
    # The actions that have led to it, with its own.
    history: frozenset[int]
    # The last action that handled it, which is a later one if that took a part and left this.
    touched: int

    @property
    def is_remainder(self) -> bool:
        """Says whether a later action has taken a part of this result, and left the rest."""
        return self.touched != self.action


@dataclass(frozen=True)
class Effect:
    """Describes what one action did, in indices of things."""

    taken: tuple[Result, ...]
    result: Result
    # Everything that it acted on, alone or in a mixture.
    handled: frozenset[int]
    # The things that its own words take from earlier results, or throw away.
    named: frozenset[int]
    # What is now at the result's place.
    moved: frozenset[int]
    # What it threw away, of which nothing is left.
    discarded: frozenset[int]
    # The actions of those results in `taken` of which it left a part.
    divided: frozenset[int]


class Replay:
    """Holds the results that are at hand after the actions that it has been given so far."""

    def __init__(self, instructions: Instructions, mentions: Sequence[Mention]) -> None:
        self.instructions, self.things = instructions, Things(instructions, mentions)
        self.actions: list[Action] = []
        self.effects: list[Effect] = []
        self.at_hand: dict[int, Result] = {}
        self.used: set[int] = set()
        self._mentions: dict[int, list[Mention]] = {}
        for mention in mentions:
            self._mentions.setdefault(mention.action, []).append(mention)

    @classmethod
    def of(cls, flow: Flow) -> "Replay":
        """Returns the replay of a whole graph."""
        replay = cls(flow.instructions, flow.mentions or ())
        for action in flow.actions or ():
            replay.apply(action)
        return replay

    def mentions_of(self, action: int) -> list[Mention]:
        """Returns the mentions that belong to the `action` with this index."""
        return self._mentions.get(action, [])

    def later_actions(self, action: int) -> list[int]:
        """Returns the actions that follow one in its own procedure."""
        section = self.instructions.section(self.actions[action].span)
        later = range(action + 1, len(self.actions))
        return [index for index in later if self.instructions.section(self.actions[index].span) == section]

    def apply(self, action: Action) -> Effect:
        """Carries out the next action."""
        index = len(self.actions)
        mentions = self.mentions_of(index)
        taken, divided = tuple(self.results_of(action.takes)), self._makers(action.divides)
        for one in taken:
            # Labels may take a result again without saying that it was divided.
            self.at_hand.pop(one.action, None)
        brought = frozenset(action.supplies) | self._unlisted(mentions)
        named = frozenset(
            thing for one in self._objects(action, mentions) for thing in self.things.named_by(one.span)
        )
        handled = brought.union(*(one.contents for one in taken))
        contents, left_behind = {one for one in brought if not self.things[one].is_equipment}, set[int]()
        for one in taken:
            part = one.contents & named
            if one.action in divided:
                is_taken_out = action.kind in _TAKING_OUT and not self._is_portion(mentions)
                rest = (one.contents - part if is_taken_out else None) or one.contents
                self.at_hand[one.action] = replace(one, contents=rest, touched=index)
                left_behind |= rest if action.kind == ActionKind.DISCARD or (is_taken_out and part) else set()
            contents |= one.contents
        history = frozenset({index}).union(*(one.history for one in taken))
        result = Result(index, frozenset(contents), action.place, history, index)
        moved, discarded = frozenset(contents - left_behind), frozenset[int]()
        if action.kind == ActionKind.DISCARD:
            elsewhere = frozenset().union(*(one.contents for one in self.at_hand.values()))
            kept = brought | named if self._is_portion(mentions) else frozenset()
            moved, discarded = frozenset(), (moved | named) - elsewhere - kept
        else:
            self.at_hand[index] = result
        self.used |= brought
        self.actions.append(action)
        self.effects.append(Effect(taken, result, handled, named, moved, discarded, frozenset(divided)))
        return self.effects[-1]

    def objects_of(self, action: int) -> list[Mention]:
        """Returns the mentions of what an action is done to, without its source and its tools."""
        return self._objects(self.actions[action], self.mentions_of(action))

    def link_to(self, result: Result) -> int:
        """Returns the action that a taker of `result` links to: its maker, or a discard that has left it."""
        left = self._makers([result.touched])
        is_all_left = left == [result.action] and self.actions[result.touched].kind == ActionKind.DISCARD
        return result.touched if is_all_left else result.action

    def _makers(self, links: Sequence[int]) -> list[int]:
        """To take the result of a discard is to take what it has left."""
        makers: list[int] = []
        for link in links:
            is_discard = self.actions[link].kind == ActionKind.DISCARD
            left = [one.action for one in self.at_hand.values() if one.touched == link] if is_discard else []
            makers += left or [link]
        return list(dict.fromkeys(makers))

    def results_of(self, links: Sequence[int]) -> list[Result]:
        """Returns what the next action would get by taking the results of these actions."""
        return [self.at_hand.get(one, self.effects[one].result) for one in self._makers(links)]

    def _objects(self, action: Action, mentions: list[Mention]) -> list[Mention]:
        materials = list(filter(is_material, mentions))
        if action.kind == ActionKind.DISCARD and not materials:
            # "Discard the filter" names only equipment.
            materials = mentions
        objects, start = list[Mention](), action.span.end
        for mention in materials:
            between = self.instructions.sentences[mention.span.sentence][start : mention.span.start]
            # The soup in "Remove the bones from the soup" is no object.
            words = between.lower().split()
            if _PLACING_WORDS.intersection(words) or (objects and _OWNER_LINKS.intersection(words[:1])):
                break
            objects.append(mention)
            start = mention.span.end
        return objects

    def _unlisted(self, mentions: list[Mention]) -> frozenset[int]:
        new = (one for one in mentions if one.kind == MentionKind.NEW)
        named = (index for one in new for index in self.things.named_by(one.span))
        return frozenset(index for index in named if self.things[index].kind != ThingKind.LISTED)

    def _is_portion(self, mentions: list[Mention]) -> bool:
        return any(names.is_portion(self.instructions, mention.span) for mention in mentions[:1])
