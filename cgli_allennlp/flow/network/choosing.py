"""Turns the linker's probabilities for one action into links that agree with the action's own words."""

import re
from dataclasses import replace
from math import prod
from typing import NamedTuple

from cgli_allennlp.flow.network.features import Choices, Features
from cgli_allennlp.flow.network.linker import LinkScores
from cgli_allennlp.flow.network.thresholds import Thresholds
from cgli_allennlp.flow.replay import Result
from cgli_allennlp.flow.types import ActionKind, Mention, MentionKind

_EVEN = 0.5
_PRONOUN = re.compile(r" (?:it|them)\b")
# A supply needs at least this probability of being named by a mention, unless its name is in the sentence.
_HINT = 0.35


class Unsaid(NamedTuple):
    """The result that a gap stands for, with the action that `takes` has for it."""

    result: Result
    link: int
    probability: float


class Links:
    """Holds one action's choices. `ranks` are the positions of what it takes among the results at hand."""

    def __init__(
        self, features: Features, choices: Choices, scores: LinkScores, has_gap: bool, thresholds: Thresholds
    ) -> None:
        self._features, self._results, self._thresholds = features, choices.results, thresholds
        self._links = [
            features.replay.link_to(one) if thresholds.lookahead else one.action for one in choices.results
        ]
        self._action, self._has_gap = choices.action, has_gap
        self._own = [features.mentions[one] for one in features.owned[choices.action]]
        self._uses, self._takes, self._divides = (one[0].sigmoid().tolist() for one in scores[:3])
        # For each mention that refers back, the probability of no result and then of each.
        self._references = dict(zip(choices.references, scores.references.softmax(-1).tolist(), strict=True))
        self.supplies = self._supplies()
        self.ranks = self._wanted()

    @property
    def takes(self) -> tuple[int, ...]:
        return tuple(sorted(self._links[rank] for rank in self.ranks))

    @property
    def certainty(self) -> float:
        """Returns the probability of all these decisions together, as if they were independent."""
        decisions = (
            *((one, index in self.supplies) for index, one in enumerate(self._uses)),
            *((one, rank in self.ranks) for rank, one in enumerate(self._takes)),
        )
        return prod(probability if is_chosen else 1 - probability for probability, is_chosen in decisions)

    def chances(self) -> dict[int, float]:
        """Returns the probability of taking each result at hand, by its action."""
        return {result.action: chance for result, chance in zip(self._results, self._takes, strict=True)}

    def divides(self, kind: ActionKind, is_taken_later: bool) -> tuple[int, ...]:
        """Returns those of which it leaves a part. To discard the water is always to keep the potatoes."""
        named = {thing for one in self._own for thing in self._features.replay.things.named_by(one.span)}
        return tuple(
            sorted(
                self._links[rank]
                for rank, result in enumerate(self._results)
                if rank in self.ranks
                and (
                    self._divides[rank] >= _EVEN
                    or (
                        kind == ActionKind.DISCARD
                        and (is_taken_later or frozenset() < result.contents & named < result.contents)
                    )
                )
            )
        )

    def resolved(self) -> dict[int, Mention]:
        """Returns the mentions that refer back, each with the likeliest result that the action takes."""
        return {
            index: replace(
                self._features.mentions[index],
                result=None if rank is None else self._results[rank].action,
                unmade=round(self._references[index][0], 4),
            )
            for index, rank in self._referents(self.ranks).items()
        }

    def unsaid(self) -> Unsaid | None:
        """Of several results, a gap stands for one that the action's own words do not name."""
        if not self._has_gap or not self.ranks:
            return None
        verb = self._features.verbs[self._action]
        # "Light it" says what is meant.
        if len(self.ranks) == 1 and _PRONOUN.search(
            self._features.replay.instructions.sentences[verb.sentence], verb.start, verb.end + 6
        ):
            return None
        named = set(self._referents(self.ranks).values())
        rank = max(
            self.ranks,
            key=lambda one: (one not in named, bool(self._results[one].contents), self._takes[one]),
        )
        return Unsaid(self._results[rank], self._links[rank], self._takes[rank])

    def rivals(self) -> tuple[Result, ...]:
        """Returns two results if the action's gap could stand for either, the chosen one first."""
        named = set(self._referents(self.ranks).values())
        options = [rank for rank, one in enumerate(self._results) if one.contents and rank not in named]
        best = sorted(options, key=self._takes.__getitem__, reverse=True)[:2]
        is_close = (
            len(best) == 2
            and [rank in self.ranks for rank in best] == [True, False]
            and self._takes[best[1]] >= self._thresholds.rival
        )
        return tuple(self._results[rank] for rank in best) if is_close else ()

    def _supplies(self) -> tuple[int, ...]:
        """What a mention brings in is used, and nothing is used that the sentence does not hint at."""
        likely = {
            supply
            for supply, probability in enumerate(self._uses)
            if probability >= _EVEN and self._features.is_named(self._action, supply, _HINT)
        }
        for mention in self._own:
            unused = set(mention.supplies) - self._features.replay.used
            if unused and likely.isdisjoint(mention.supplies) and mention.kind != MentionKind.PRODUCT:
                likely.add(max(unused, key=self._uses.__getitem__))
        return tuple(sorted(likely))

    def _wanted(self) -> list[int]:
        """A gap must stand for some result, or the references would disagree with the graph."""
        ranks = {rank for rank, probability in enumerate(self._takes) if probability >= self._thresholds.take}
        names_nothing = any(row[0] >= _EVEN for row in self._references.values())
        if self._takes and self._has_gap and not ranks and not names_nothing:
            ranks.add(self._takes.index(max(self._takes)))
        return sorted(ranks)

    def _referents(self, ranks: list[int]) -> dict[int, int | None]:
        return {
            index: None if unmade >= _EVEN else max(ranks, key=probabilities.__getitem__, default=None)
            for index, (unmade, *probabilities) in self._references.items()
        }
