"""Predicts a flow graph, one action at a time."""

from dataclasses import replace
from math import prod

from torch import Tensor

from cgli_allennlp.flow.describing import result_name
from cgli_allennlp.flow.formats.links import gap_after
from cgli_allennlp.flow.network.choosing import Links
from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Choices
from cgli_allennlp.flow.network.filler_options import options_for
from cgli_allennlp.flow.network.fillers import best_fillers
from cgli_allennlp.flow.network.heads import Heads, features_of
from cgli_allennlp.flow.network.successors import hazards
from cgli_allennlp.flow.network.thresholds import Thresholds
from cgli_allennlp.flow.replay import Result
from cgli_allennlp.flow.types import Action, ActionKind, Flow, Mention, MentionKind
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.spans import Span


class Decoder:
    """Decodes one text. Its confidences are products of probabilities, which the model then calibrates."""

    def __init__(self, heads: Heads, encoding: Encoding, thresholds: Thresholds) -> None:
        self._heads, self._encoding, self._thresholds = heads, encoding, thresholds
        self._verbs, ranges = heads.spans.find(encoding)
        vectors = heads.spans.vectors(encoding, self._verbs, ranges)
        logits, options = heads.spans.attachments(encoding.words, self._verbs, ranges, *vectors)
        owners = options.gather(1, logits.argmax(-1, keepdim=True)).flatten().tolist() if ranges else []
        self._nodes = heads.nodes(encoding, ranges, owners, *vectors)
        probabilities = self._nodes.naming.sigmoid().tolist(), self._nodes.mention_kinds.softmax(-1).tolist()
        self._mentions = list(map(_mention, map(encoding.words.span, ranges), owners, *probabilities))
        self._features = features_of(encoding, self._nodes, self._verbs, self._mentions)
        self._beliefs = self._nodes.vectors.beliefs.tolist()
        self._hazards, self._is_taken_later = self._looking_ahead()
        self._left_over = [1.0] * len(self._verbs)
        self._rivals: dict[int, tuple[Result, ...]] = {}

    def decode(self, flow: Flow) -> Flow:
        """Returns `flow` with its predicted actions, mentions and gaps."""
        replay = self._features.replay
        for _ in self._verbs:
            replay.apply(self._next_action(self._features.choices()))
        actions = (
            replace(one, left_over=round(left, 4))
            for one, left in zip(replay.actions, self._left_over, strict=True)
        )
        return Flow(flow.id, flow.instructions, tuple(actions), tuple(self._mentions), self._gaps())

    def _next_action(self, choices: Choices) -> Action:
        index, replay = choices.action, self._features.replay
        omitted, *kinds = self._beliefs[index]
        scores = self._heads.linker.links(self._nodes.vectors, [choices])
        scores = scores._replace(takes=self._with_lookahead(scores.takes, choices))
        links = Links(self._features, choices, scores, omitted >= 0.5, self._thresholds)
        for number, mention in links.resolved().items():
            self._mentions[number] = mention
        for earlier_action, chance in links.chances().items():
            self._left_over[earlier_action] *= 1 - chance
        self._rivals[index] = links.rivals()
        kind = list(ActionKind)[kinds.index(max(kinds))]
        place, place_probability = self._place(links.takes, bool(links.supplies))
        # An answer is only as sure as those that it builds on.
        earlier = [replay.actions[one] for one in links.takes]
        inherited = [one.place_confidence or 0 for one in earlier if place and one.place == place]
        return Action(
            self._features.verbs[index],
            links.supplies,
            links.takes,
            links.divides(kind, self._is_taken_later[index]),
            kind,
            place,
            links.certainty * prod(one.confidence or 0 for one in earlier),
            place_probability * (max(inherited) * links.certainty if inherited else 1),
        )

    def _looking_ahead(self) -> tuple[list[list[float]], list[bool]]:
        if not self._verbs or not self._thresholds.lookahead:
            return [[]] * len(self._verbs), [False] * len(self._verbs)
        logits = self._heads.successors(self._encoding, self._verbs)
        return hazards(logits).tolist(), (logits.softmax(-1)[:, -1] < 0.5).tolist()

    def _with_lookahead(self, takes: Tensor, choices: Choices) -> Tensor:
        """Averages the two heads' log odds. Only the linker knows of remainders, and of distant results."""
        ahead = takes[0].tolist()
        for rank, result in enumerate(choices.results):
            row, distance = self._hazards[result.touched], choices.action - result.touched
            if self._features.replay.link_to(result) == result.touched and distance <= len(row):
                ahead[rank] = row[distance - 1]
        return takes.lerp(takes.new_tensor([ahead]), self._thresholds.lookahead)

    def _place(self, takes: tuple[int, ...], brings_in: bool) -> tuple[Span | None, float]:
        places, replay = self._features.places(takes, brings_in), self._features.replay
        probability, rank = (
            self._heads.linker.place_scores(self._nodes.vectors, [places])[0].softmax(-1).max(0)
        )
        thing = places.things[int(rank)]
        return None if thing is None else replay.things[thing].mentions[0].span, float(probability)

    def _gaps(self) -> tuple[FoundGap, ...]:
        actions = [index for index, beliefs in enumerate(self._beliefs) if beliefs[0] >= self._thresholds.gap]
        return tuple(map(self._gap, actions))

    def _gap(self, action: int) -> FoundGap:
        options, replay = options_for(self._features, action), self._features.replay
        logits = self._heads.fillers(self._encoding, self._nodes.vectors.actions, [options])
        fillers = best_fillers(options, logits[0].softmax(-1).tolist(), self._thresholds.vague_weight)
        readings = tuple(dict.fromkeys(result_name(replay, one) for one in self._rivals[action]))
        gap = gap_after(replay.instructions, self._features.verbs[action], ())
        return replace(gap, candidates=fillers, readings=readings if len(readings) == 2 else ())


def _mention(span: Span, action: int, naming: list[float], kinds: list[float]) -> Mention:
    supplies = tuple(supply for supply, probability in enumerate(naming) if probability >= 0.5)
    kind = list(MentionKind)[kinds.index(max(kinds))]
    certainty = max(kinds) * prod(max(probability, 1 - probability) for probability in naming)
    return Mention(span, kind, action, supplies, confidence=round(certainty, 4))
