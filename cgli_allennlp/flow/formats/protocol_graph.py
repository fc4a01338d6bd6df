"""Turns X-WLP's operations on reagents and containers into actions that take earlier results."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats.links import gap_after, with_divisions, without_overlaps
from cgli_allennlp.flow.types import (
    Action,
    ActionKind,
    AnswerKey,
    Flow,
    Genre,
    Instructions,
    Label,
    Mention,
    MentionKind,
)
from cgli_allennlp.text.spans import Span

REAGENT, CONTAINER = "rg", "loc"
_SLOTS = ("a", "b", "c", "site")
_KINDS = {"destroy_op": ActionKind.DISCARD, "spin_op": ActionKind.SEPARATE, "remove_op": ActionKind.SEPARATE}


class Node(NamedTuple):
    """Holds one node of an X-WLP graph, with the nodes that fill its slots."""

    type: str
    # "op" for an operation, "obj" for a physical thing and "im_ev" for a relation.
    family: str
    text: str
    # Of its first word.
    span: Span | None
    inputs: dict[str, str]


class ProtocolGraph:
    """Builds the flow graph of one protocol from its `instructions` and X-WLP's `nodes`."""

    def __init__(self, instructions: Instructions, nodes: dict[str, Node]) -> None:
        self._instructions, self._nodes = instructions, nodes
        self._spans = {name: node.span for name, node in nodes.items() if node.span}
        self._operations = sorted(
            (name for name in self._spans if nodes[name].family == "op"), key=self._spans.__getitem__
        )
        # Each thing, with every node that stands for the same one.
        self._same = {name: frozenset([name]) for name, node in nodes.items() if node.family == "obj"}
        for node in nodes.values():
            pair = [node.inputs.get(slot, "") for slot in "ab"]
            if set(pair) <= self._same.keys() and self._is_identity(node, *(nodes[name] for name in pair)):
                joined = self._same[pair[0]] | self._same[pair[1]]
                self._same |= dict.fromkeys(joined, joined)
        # The action whose result each thing is in, and the things that were separated out of others.
        self._holder: dict[frozenset[str], int] = {}
        self._parts: set[frozenset[str]] = set()
        self._actions: list[Action] = []
        self._mentions: list[Mention] = []

    def flow(self, identifier: str) -> Flow:
        """Returns the finished graph, with `identifier` as its id."""
        steps = [name for name in self._operations if self._spans[name].sentence >= 0]
        for name in steps:
            self._add(name)
        actions = with_divisions(self._actions)
        omitted = dict(self._omitted())
        gaps = tuple(
            gap_after(self._instructions, action.span, (f"the {text}" for text in omitted[verb]))
            for name, action in zip(steps, actions, strict=True)
            if (verb := self._spans[name]) in omitted
        )
        mentions = without_overlaps([*self._mentions, *self._bystanders(actions)], actions)
        key = AnswerKey(tuple(self._spans[name] for name in steps), omitted)
        flow = Flow(identifier, self._instructions, actions, mentions, gaps, key, genre=Genre.PROTOCOL)
        return replace(flow, unlabelled=frozenset({Label.SOME_VERBS}))

    @staticmethod
    def _is_identity(relation: Node, first: Node, second: Node) -> bool:
        """A tube stands for what is in it."""
        is_inside = relation.type == "located_at" and (first.type, second.type) == (REAGENT, CONTAINER)
        return relation.type == "co_ref_of" or is_inside

    def _add(self, name: str) -> None:
        operation, index = self._nodes[name], len(self._actions)
        inputs = {
            slot: one for slot, one in operation.inputs.items() if one in self._same and one in self._spans
        }
        products = [inputs.pop(slot) for slot in "bc" if slot in inputs and operation.type == "spin_op"]
        things = {
            slot: self._same[one]
            for slot, one in inputs.items()
            if self._nodes[one].type == REAGENT
            or slot == "a"
            or (slot in _SLOTS and self._nodes[one].type == CONTAINER)
        }
        taken = {slot: self._holder[thing] for slot, thing in things.items() if thing in self._holder}
        self._mentions += self._own_mentions(name, inputs, products, index)
        kind = _KINDS.get(operation.type, ActionKind.CHANGE)
        materials = {
            things[slot] for slot in things if slot in taken or self._nodes[inputs[slot]].type == REAGENT
        }
        if kind == ActionKind.CHANGE and len(materials) > 1:
            kind = ActionKind.COMBINE
        elif operation.type == "transfer_op":
            kind = ActionKind.MOVE
        takes = tuple(sorted(set(taken.values())))
        self._actions.append(
            Action(self._whole(name), (), takes, (), kind, self._place(operation, inputs, taken))
        )
        if operation.type == "remove_op" and "b" in things and things["b"] != things.get("a"):
            self._parts.add(things["b"])
        self._move(things, taken, kind, index)
        for product in products:
            self._holder[self._same[product]] = index
            self._parts.add(self._same[product])

    def _move(
        self, things: dict[str, frozenset[str]], taken: dict[str, int], kind: ActionKind, index: int
    ) -> None:
        """A whole result goes on to this action. A part that leaves, such as a supernatant, goes alone."""
        leaves = kind == ActionKind.DISCARD or (kind != ActionKind.CHANGE and things.get("a") in self._parts)
        whole = {earlier for slot, earlier in taken.items() if slot != "a" or not leaves}
        followers = [thing for thing, holder in self._holder.items() if holder in whole]
        for thing in (*followers, *things.values()):
            self._holder[thing] = index
        if kind == ActionKind.DISCARD:
            self._holder = {thing: holder for thing, holder in self._holder.items() if holder != index}

    def _place(self, operation: Node, inputs: dict[str, str], taken: dict[str, int]) -> Span | None:
        types = {slot: self._nodes[name].type for slot, name in inputs.items()}
        inherited = [self._actions[taken[slot]].place for slot in ("site", *_SLOTS) if slot in taken]
        # A rack or an incubator does not replace the tube.
        holds_contents = types.get("a") == REAGENT and operation.type == "transfer_op"
        if types.get("site") == CONTAINER and holds_contents:
            return self._in_steps(inputs["site"])
        own = [self._in_steps(inputs[slot]) for slot in ("a", "site") if types.get(slot) == CONTAINER]
        return next(filter(None, (*inherited, *own)), None)

    def _own_mentions(
        self, name: str, inputs: dict[str, str], products: list[str], index: int
    ) -> Iterator[Mention]:
        is_creation = self._nodes[name].type == "create_op"
        for slot, one in (*inputs.items(), *(("", product) for product in products)):
            span = self._in_steps(one)
            if (
                not span
                or span.sentence != self._spans[name].sentence
                or self._is_used_later(one, name, slot)
            ):
                continue
            earlier = [self._nodes[other] for other in self._same[one] if self._spans.get(other, span) < span]
            if self._nodes[one].type != REAGENT:
                kind = MentionKind.EQUIPMENT
            elif not slot or (is_creation and slot == "a" and "b" in inputs):
                kind = MentionKind.PRODUCT
            elif self._same[one] not in self._holder:
                kind = MentionKind.NEW
            elif any(names.head(other.text) == names.head(self._nodes[one].text) for other in earlier):
                kind = MentionKind.RESULT if self._same[one] in self._parts else MentionKind.KNOWN
            else:
                kind = MentionKind.RESULT
            yield Mention(span, kind, index)

    def _is_used_later(self, thing: str, operation: str, slot: str) -> bool:
        """A spin names as its product the supernatant of a later "discard the supernatant"."""
        later = self._operations[self._operations.index(operation) + 1 :]
        users = [name for name in later if thing in self._nodes[name].inputs.values()]
        return not slot and any(self._spans[name].sentence == self._spans[thing].sentence for name in users)

    def _bystanders(self, actions: tuple[Action, ...]) -> Iterator[Mention]:
        """Yields the equipment that no operation takes, under the nearest action before it."""
        for name in sorted(self._same):
            span = self._in_steps(name)
            near = [index for index, one in enumerate(actions) if span and one.span.sentence == span.sentence]
            if span and near and self._nodes[name].type != REAGENT:
                action = max((index for index in near if actions[index].span < span), default=near[0])
                yield Mention(span, MentionKind.EQUIPMENT, action)

    def _omitted(self) -> Iterator[tuple[Span, tuple[str, ...]]]:
        """An object or a goal is unsaid if an earlier line names it, or an earlier verb has used it."""
        used: set[str] = set()
        for name in self._operations:
            verb = self._spans[name]
            inputs = {self._nodes[name].inputs.get(slot, "") for slot in ("a", "site")} & self._spans.keys()
            unsaid = [
                self._nodes[one].text
                for one in inputs
                if self._spans[one].sentence < verb.sentence or (one in used and self._spans[one] < verb)
            ]
            used |= inputs
            if unsaid and verb.sentence >= 0:
                yield verb, tuple(sorted(unsaid))

    def _in_steps(self, name: str) -> Span | None:
        return self._whole(name) if name in self._spans and self._spans[name].sentence >= 0 else None

    def _whole(self, name: str) -> Span:
        """Returns the span of all of a node's words, where they stand in the text as they do in its name."""
        span, text = self._spans[name], self._nodes[name].text.rstrip(".,;:")
        is_there = self._instructions.sentences[span.sentence].startswith(text, span.start)
        return span._replace(end=span.start + len(text)) if is_there else span
