"""Turns a graph whose nodes are words, as r-FG, wikiHow-FG and WLP-MSTG have, into a flow graph."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats.links import gap_after, with_divisions, without_overlaps
from cgli_allennlp.flow.scoring import APPLIANCES, container_kind
from cgli_allennlp.flow.types import (
    Action,
    AnswerKey,
    Flow,
    Genre,
    Instructions,
    Label,
    Mention,
    MentionKind,
)
from cgli_allennlp.text.gaps import FoundGap, Role
from cgli_allennlp.text.spans import Span

# A word's id in its data set. A verb or a thing goes by the id of its first word.
Node = Hashable

_JOINED_TO_LAST = {*".,;:)!?", "n't", "'s", "'re", "'ve", "'ll"}
_UNLABELLED = frozenset({Label.PLACES, Label.DIVISIONS, Label.FILLERS, Label.EXTENTS})


class Edge(NamedTuple):
    """Passes material from one node to another. It has a role if its target is a verb that works on it."""

    source: Node
    target: Node
    role: Role | None = None


class NamedThing(NamedTuple):
    last_word: Node
    is_equipment: bool


@dataclass(frozen=True)
class WordGraph:
    title: str
    sentences: Sequence[Sequence[tuple[Node, str]]]
    verbs: Iterable[Node]
    things: Mapping[Node, NamedThing]
    edges: Sequence[Edge]

    def flow(self, identifier: str, genre: Genre) -> Flow:
        converter = _Converter(self)
        actions, gaps = converter.actions(), dict(converter.gaps())
        key = AnswerKey(
            tuple(action.span for action in actions),
            dict.fromkeys(gaps, ()),
            links=frozenset((earlier, later) for later, one in enumerate(actions) for earlier in one.takes),
        )
        mentions = without_overlaps(converter.mentions(actions), actions)
        return Flow(
            identifier,
            converter.instructions,
            actions,
            mentions,
            tuple(gaps.values()),
            key,
            genre=genre,
            unlabelled=_UNLABELLED,
        )


class _Converter:
    def __init__(self, graph: WordGraph) -> None:
        self._things, self._spans = graph.things, dict[Node, Span]()
        sentences = (
            self._joined(number, words) for number, words in enumerate(filter(None, graph.sentences))
        )
        self.instructions = Instructions(tuple(sentences), title=graph.title)
        verbs = sorted(self._spans.keys() & graph.verbs, key=self._spans.__getitem__)
        self._actions = {verb: index for index, verb in enumerate(verbs)}
        self._edges_to: dict[Node, list[Edge]] = defaultdict(list)
        self._sources: dict[Node, set[Node]] = defaultdict(set)
        self._targets: dict[Node, set[Node]] = defaultdict(set)
        for edge in graph.edges:
            self._edges_to[edge.target].append(edge)
            self._sources[edge.target].add(edge.source)
            self._targets[edge.source].add(edge.target)

    def actions(self) -> tuple[Action, ...]:
        """A link that points forward, as in "serve with the parsley, once chopped", is left out."""
        actions: list[Action] = []
        for verb, index in self._actions.items():
            takes = tuple(one for one in self._nearest_actions(verb, self._sources) if one < index)
            inherited = (actions[one].place for one in reversed(takes))
            place = next(filter(None, (*self._goals(verb), *inherited)), None)
            actions.append(Action(self._spans[verb], takes=takes, place=place))
        return with_divisions(actions)

    def gaps(self) -> Iterator[tuple[Span, FoundGap]]:
        """An edge that runs straight from verb to verb has no words."""
        for verb, index in self._actions.items():
            unsaid = [
                (edge.role, self._actions[edge.source])
                for edge in self._edges_to[verb]
                if edge.role and self._actions.get(edge.source, index) < index
            ]
            if unsaid:
                role, result = max(unsaid, key=lambda one: (one[0] == Role.OBJECT, one[1]))
                span = self._spans[verb]
                yield span, gap_after(self.instructions, span, ["it"], role, result)

    def mentions(self, actions: Sequence[Action]) -> Iterator[Mention]:
        seen: set[str] = set()
        for node in sorted(self._things.keys() & self._spans.keys(), key=self._spans.__getitem__):
            span, makers = self._whole(node), self._nearest_actions(node, self._sources)
            users = self._nearest_actions(node, self._targets)
            owners = [one for one in (*users, *makers) if actions[one].span.sentence == span.sentence]
            head = names.head(self.instructions.text(span))
            if owners:
                result = max(set(makers).intersection(actions[owners[0]].takes), default=None)
                if self._things[node].is_equipment:
                    kind, result = MentionKind.EQUIPMENT, None
                elif result is not None:
                    kind = MentionKind.KNOWN if head in seen else MentionKind.RESULT
                else:
                    kind = MentionKind.PRODUCT if owners[0] in makers else MentionKind.NEW
                yield Mention(span, kind, owners[0], result=result)
                if kind == MentionKind.NEW:
                    seen.add(head)

    def _joined(self, sentence: int, words: Sequence[tuple[Node, str]]) -> str:
        text = ""
        for node, word in words:
            if text and word not in _JOINED_TO_LAST and not text.endswith("("):
                text += " "
            self._spans[node] = Span(sentence, len(text), len(text) + len(word))
            text += word
        return text

    def _nearest_actions(self, node: Node, neighbours: Mapping[Node, set[Node]]) -> list[int]:
        """Follows the edges one way, through everything that is no verb."""
        reached, waiting = {node}, [node]
        while waiting:
            fresh = neighbours[waiting.pop()] - reached
            reached |= fresh
            waiting += fresh - self._actions.keys()
        return sorted(self._actions[one] for one in reached - {node} if one in self._actions)

    def _goals(self, verb: Node) -> Iterator[Span]:
        """The likely place of a verb's result. No head learns it, but the linker's features read places."""
        for node, _, role in self._edges_to[verb]:
            if role == Role.GOAL and node in self._things and node in self._spans:
                span = self._whole(node)
                is_appliance = container_kind(self.instructions.text(span)) in APPLIANCES
                if self._things[node].is_equipment and not is_appliance:
                    yield span

    def _whole(self, thing: Node) -> Span:
        first, last = self._spans[thing], self._spans[self._things[thing].last_word]
        return first._replace(end=last.end) if last.sentence == first.sentence else first
