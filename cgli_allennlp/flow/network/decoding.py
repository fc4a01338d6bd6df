"""Predicts a flow graph, one action at a time."""

from dataclasses import dataclass, replace
from math import prod

from cgli_allennlp.flow.describing import result_name
from cgli_allennlp.flow.formats.links import omission_after
from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.features import Choices
from cgli_allennlp.flow.network.filler_options import options_for
from cgli_allennlp.flow.network.fillers import best_fillers
from cgli_allennlp.flow.network.heads import Heads, features_of
from cgli_allennlp.flow.replay import Result
from cgli_allennlp.flow.types import Action, ActionKind, Flow, Mention, MentionKind, Omission
from cgli_allennlp.text.spans import Span


@dataclass(frozen=True)
class Thresholds:
    """Holds the probabilities from which the model says yes. An archive's config keeps its own."""

    verb: float = 0.5
    gap: float = 0.5
    take: float = 0.5
    # A further result that neither a mention, a gap nor a container accounts for needs this much.
    unexplained_take: float = 0.5
    # A supply is brought in only if a mention names it with this probability, or its name is in the sentence.
    named_supply: float = 0.0
    # A result that is not taken, but is this likely, is a second reading of a gap.
    rival: float = 0.3
    # "The mixture" counts this much of its probability against a filler that says more.
    vague_weight: float = 0.5


class Decoder:
    """Decodes one text. Its confidences are products of probabilities, which the model then calibrates."""

    def __init__(self, heads: Heads, encoding: Encoding, thresholds: Thresholds) -> None:
        self._heads, self._encoding, self._thresholds = heads, encoding, thresholds
        self._verbs, ranges = heads.spans.find(encoding, thresholds.verb)
        vectors = heads.spans.vectors(encoding, self._verbs, ranges)
        logits, options = heads.spans.attachments(encoding.words, self._verbs, ranges, *vectors)
        owners = options.gather(1, logits.argmax(-1, keepdim=True)).flatten().tolist() if ranges else []
        self._nodes = heads.nodes(encoding, ranges, owners, *vectors)
        probabilities = self._nodes.naming.sigmoid().tolist(), self._nodes.mention_kinds.softmax(-1).tolist()
        self._mentions = list(map(_mention, map(encoding.words.span, ranges), owners, *probabilities))
        self._features = features_of(encoding, self._nodes, self._verbs, self._mentions)
        self._beliefs = self._nodes.vectors.beliefs.tolist()
        self._rivals: dict[int, tuple[Result, Result]] = {}

    def decode(self, flow: Flow) -> Flow:
        replay = self._features.replay
        for _ in self._verbs:
            replay.apply(self._next_action(self._features.choices()))
        return Flow(
            flow.id, flow.instructions, tuple(replay.actions), tuple(self._mentions), self._omissions()
        )

    def _next_action(self, choices: Choices) -> Action:
        index, linker, replay = choices.action, self._heads.linker, self._features.replay
        scores = linker.links(self._nodes.vectors, [choices])
        uses, takes, divides = (one[0].sigmoid().tolist() for one in scores[:3])
        omitted, *kinds = self._beliefs[index]
        ranks = [rank for rank, probability in enumerate(takes) if probability >= self._thresholds.take]
        unmade = self._resolve(choices, scores.references.softmax(-1).tolist(), ranks)
        if takes and not ranks and omitted >= self._thresholds.gap and not unmade:
            # A gap must stand for something, or the references would disagree with the graph.
            ranks = [takes.index(max(takes))]
        ranks = self._explained(choices, takes, ranks, omitted >= self._thresholds.gap)
        self._note_rival(choices, takes, ranks)
        supplies = tuple(
            supply
            for supply, probability in enumerate(uses)
            if probability >= 0.5 and self._features.is_named(index, supply, self._thresholds.named_supply)
        )
        taken = tuple(sorted(choices.results[rank].action for rank in ranks))
        place, place_probability = self._place(taken, bool(supplies))
        certainty = prod(max(probability, 1 - probability) for probability in (*uses, *takes))
        earlier = [replay.actions[one] for one in taken]
        inherited = [one.place_confidence or 0 for one in earlier if place and one.place == place]
        return Action(
            self._features.verbs[index],
            supplies,
            taken,
            tuple(sorted(choices.results[rank].action for rank in ranks if divides[rank] >= 0.5)),
            list(ActionKind)[kinds.index(max(kinds))],
            place,
            certainty * prod(one.confidence or 0 for one in earlier),
            place_probability * max(inherited, default=1) * (certainty if inherited else 1),
        )

    def _resolve(self, choices: Choices, references: list[list[float]], ranks: list[int]) -> bool:
        """Gives each mention the likeliest result that its action takes. Says whether one names none."""
        for mention, (unmade, *probabilities) in zip(choices.references, references, strict=True):
            rank = max(ranks, key=probabilities.__getitem__, default=None)
            result = None if rank is None or unmade >= 0.5 else choices.results[rank].action
            self._mentions[mention] = replace(self._mentions[mention], result=result, unmade=round(unmade, 4))
        return any(row[0] >= 0.5 for row in references)

    def _explained(self, choices: Choices, takes: list[float], ranks: list[int], has_gap: bool) -> list[int]:
        """Drops the results that nothing in the action's words accounts for, unless they are very likely.

        The model has learned that results are seldom left over, and would sweep a forgotten one into a later step.
        """
        things, own = (
            self._features.replay.things,
            [self._mentions[one] for one in self._features.owned[choices.action]],
        )
        named = {thing for mention in own for thing in things.named_by(mention.span)}
        others = [
            rank
            for rank in sorted(ranks, key=takes.__getitem__, reverse=True)
            if choices.results[rank].action not in {mention.result for mention in own}
            and named.isdisjoint({*choices.results[rank].contents, things.at(choices.results[rank].place)})
        ]
        free = has_gap or len(others) == len(ranks)
        return [
            rank
            for rank in ranks
            if rank not in others[free:] or takes[rank] >= self._thresholds.unexplained_take
        ]

    def _note_rival(self, choices: Choices, takes: list[float], ranks: list[int]) -> None:
        """Keeps two results where the action is as likely to take the one as the other."""
        named = {self._mentions[mention].result for mention in choices.references}
        options = [
            rank for rank, one in enumerate(choices.results) if one.contents and one.action not in named
        ]
        best = sorted(options, key=takes.__getitem__, reverse=True)[:2]
        if (
            len(best) == 2
            and best[0] in ranks
            and best[1] not in ranks
            and takes[best[1]] >= self._thresholds.rival
        ):
            self._rivals[choices.action] = choices.results[best[0]], choices.results[best[1]]

    def _place(self, takes: tuple[int, ...], brings_in: bool) -> tuple[Span | None, float]:
        places, replay = self._features.places(takes, brings_in), self._features.replay
        probability, rank = (
            self._heads.linker.place_scores(self._nodes.vectors, [places])[0].softmax(-1).max(0)
        )
        thing = places.things[int(rank)]
        return None if thing is None else replay.things[thing].mentions[0].span, float(probability)

    def _omissions(self) -> tuple[Omission, ...]:
        actions = [index for index, beliefs in enumerate(self._beliefs) if beliefs[0] >= self._thresholds.gap]
        return tuple(map(self._omission, actions))

    def _omission(self, action: int) -> Omission:
        options, replay = options_for(self._features, action), self._features.replay
        logits = self._heads.fillers(self._encoding, self._nodes.vectors.actions, [options])
        fillers = best_fillers(options, logits[0].softmax(-1).tolist(), self._thresholds.vague_weight)
        readings = tuple(dict.fromkeys(result_name(replay, one) for one in self._rivals.get(action, ())))
        omission = omission_after(replay.instructions, self._features.verbs[action], fillers)
        return replace(omission, readings=readings if len(readings) == 2 else ())


def _mention(span: Span, action: int, naming: list[float], kinds: list[float]) -> Mention:
    supplies = tuple(supply for supply, probability in enumerate(naming) if probability >= 0.5)
    kind = list(MentionKind)[kinds.index(max(kinds))]
    certainty = max(kinds) * prod(max(probability, 1 - probability) for probability in naming)
    return Mention(span, kind, action, supplies, confidence=round(certainty, 4))
