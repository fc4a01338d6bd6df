"""Predicts a flow graph, one action at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import log, prod

from torch import Tensor

from cgli_allennlp.flow import names
from cgli_allennlp.flow.describing import plain_name, result_name
from cgli_allennlp.flow.formats.links import gap_after
from cgli_allennlp.flow.network.choosing import Links
from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Choices
from cgli_allennlp.flow.network.filler_options import options_for
from cgli_allennlp.flow.network.fillers import likeliest_names
from cgli_allennlp.flow.network.heads import Heads, features_of
from cgli_allennlp.flow.network.successors import hazards
from cgli_allennlp.flow.network.thresholds import Thresholds
from cgli_allennlp.flow.types import Action, ActionKind, Flow, Genre, Mention, MentionKind
from cgli_allennlp.io.records import Identifier
from cgli_allennlp.text.gaps import Candidate, FoundGap, Role
from cgli_allennlp.text.spans import Span


class Decoder:
    """Decodes one text. Its confidences are products of probabilities, which the model then calibrates."""

    def __init__(self, heads: Heads, encoding: Encoding, by_genre: Mapping[Genre, Thresholds]) -> None:
        second, verb_bonus = heads.second_reading(encoding)
        self._genre = list(Genre)[int(heads.genre_logits(second).argmax())]
        self._heads, self._encoding, self._thresholds = heads, encoding, (thresholds := by_genre[self._genre])
        self._second_share = thresholds.with_list if encoding.words.instructions.supplies else 1.0
        self._verbs, ranges = heads.spans.find(
            encoding, self._second_share * (verb_bonus + thresholds.verb_bonus)
        )
        vectors = heads.spans.vectors(encoding, self._verbs, ranges)
        logits, options = heads.spans.attachments(encoding.words, self._verbs, ranges, *vectors)
        owners = options.gather(1, logits.argmax(-1, keepdim=True)).flatten().tolist() if ranges else []
        self._nodes = heads.nodes(encoding, ranges, owners, *vectors)
        probabilities = self._nodes.naming.sigmoid().tolist(), self._nodes.mention_kinds.softmax(-1).tolist()
        self._mentions = list(map(_mention, map(encoding.words.span, ranges), owners, *probabilities))
        self._features = features_of(encoding, self._nodes, self._verbs, self._mentions)
        self._beliefs = self._nodes.vectors.beliefs.tolist()
        self._look_ahead(second)
        self._left_over = [1.0] * len(self._verbs)
        self._links: list[Links] = []

    def decode(self, identifier: Identifier) -> Flow:
        replay = self._features.replay
        for _ in self._verbs:
            replay.apply(self._next_action(self._features.choices()))
        actions = (
            replace(one, left_over=round(left, 4))
            for one, left in zip(replay.actions, self._left_over, strict=True)
        )
        gaps = tuple(self._gaps())
        return Flow(
            identifier, replay.instructions, tuple(actions), tuple(self._mentions), gaps, genre=self._genre
        )

    def _next_action(self, choices: Choices) -> Action:
        index, replay = choices.action, self._features.replay
        omitted, kinds = self._omitted[index], self._beliefs[index][1:]
        scores = self._heads.linker.links(self._nodes.vectors, [choices])
        scores = scores._replace(takes=self._with_lookahead(scores.takes, choices))
        links = Links(self._features, choices, scores, omitted >= self._thresholds.gap, self._thresholds)
        for number, mention in links.resolved().items():
            self._mentions[number] = mention
        for earlier_action, chance in links.chances().items():
            self._left_over[earlier_action] *= 1 - chance
        self._links.append(links)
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
            links.certainty * prod(one.confidence or 0 for one in earlier if replay.instructions.supplies),
            place_probability * (max(inherited) * links.certainty if inherited else 1),
        )

    def _look_ahead(self, second_vectors: Tensor) -> None:
        omitted, count = self._nodes.omitted, len(self._verbs)
        self._hazards: list[list[float]] = [[]] * count
        self._is_taken_later = [False] * count
        if count and self._thresholds.lookahead:
            logits, gap_bonus = self._heads.successors(
                self._encoding, second_vectors, self._verbs, self._nodes.vectors.actions
            )
            self._hazards, self._is_taken_later = (
                hazards(logits).tolist(),
                (logits.softmax(-1)[:, -1] < 0.5).tolist(),
            )
            omitted = omitted + self._second_share * gap_bonus
        self._omitted: list[float] = omitted.sigmoid().tolist()

    def _with_lookahead(self, takes: Tensor, choices: Choices) -> Tensor:
        """Averages the two heads' log odds. Only the linker knows of remainders, and of distant results."""
        ahead = takes[0].tolist()
        for rank, result in enumerate(choices.results):
            row, distance = self._hazards[result.touched], choices.action - result.touched
            if self._features.replay.link_to(result) == result.touched and distance <= len(row):
                ahead[rank] = row[distance - 1]
        return takes.lerp(takes.new_tensor([ahead]), self._second_share * self._thresholds.lookahead)

    def _place(self, takes: tuple[int, ...], brings_in: bool) -> tuple[Span | None, float]:
        places, replay = self._features.places(takes, brings_in), self._features.replay
        probability, rank = (
            self._heads.linker.place_scores(self._nodes.vectors, [places])[0].softmax(-1).max(0)
        )
        thing = places.things[int(rank)]
        return None if thing is None else replay.things[thing].mentions[0].span, float(probability)

    def _gaps(self) -> Iterator[FoundGap]:
        """A gap stands for a result, so a step that takes none, or handles no thing, has no gap."""
        replay = self._features.replay
        goal_logits = self._heads.goal_logits(self._nodes, replay).tolist()
        for action, links in enumerate(self._links):
            if (unsaid := links.unsaid()) and (plain := plain_name(replay, unsaid.result, self._genre)):
                role = Role.GOAL if goal_logits[action] > 0 else Role.OBJECT
                gap = gap_after(replay.instructions, self._features.verbs[action], (), role, unsaid.link)
                readings = tuple(dict.fromkeys(result_name(replay, one) for one in links.rivals()))
                candidates = tuple(
                    Candidate(text, log(max(probability * self._omitted[action], 1e-9)))
                    for text, probability in self._names(action, plain, unsaid.probability)
                )
                yield replace(gap, candidates=candidates, readings=readings if len(readings) == 2 else ())

    def _names(self, action: int, plain: str, link_probability: float) -> list[tuple[str, float]]:
        """Puts a likely name first, and else the plain one. Each comes with its probability."""
        options = options_for(self._features, action)
        (logits,) = self._heads.fillers(self._encoding, self._nodes.vectors.actions, [options])
        found = likeliest_names(options, logits)
        sure = [one for one in found[:1] if one[1] >= self._thresholds.name]
        others = (one for one in found if one not in sure and names.head(one[0]) != names.head(plain))
        if sure and names.head(sure[0][0]) == names.head(plain):
            return [*sure, *others]
        return [*sure, (plain, link_probability), *others]


def _mention(span: Span, action: int, naming: list[float], kinds: list[float]) -> Mention:
    supplies = tuple(supply for supply, probability in enumerate(naming) if probability >= 0.5)
    kind = list(MentionKind)[kinds.index(max(kinds))]
    certainty = max(kinds) * prod(max(probability, 1 - probability) for probability in naming)
    return Mention(span, kind, action, supplies, confidence=round(certainty, 4))
