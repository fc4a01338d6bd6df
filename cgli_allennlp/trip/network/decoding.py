"""From a story's scores to its conflict, its reason and its states."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from torch import Tensor

from cgli_allennlp.text.conflicts import Conflict, Reason
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, most_values
from cgli_allennlp.trip.network.judges import NO_CONFLICT, sentence_pairs
from cgli_allennlp.trip.network.states import EFFECT, PRECONDITION
from cgli_allennlp.trip.types import Entity, Story

# About half of TRIP's conflicts have no clash in their gold states, so a pair without one stays possible.
_UNEXPLAINED = 0.05


@dataclass(frozen=True)
class StoryScores:
    """Holds the model's scores for one story, with the logits averaged over entities."""

    # Shape: (pairs,)
    conflicts: Tensor
    implausibility: float
    # Shape: (entities, steps, 2, attributes)
    values: Tensor
    # Shape: (entities, steps, 2, attributes, values)
    probabilities: Tensor
    attributes: Attributes = ATTRIBUTES


class Clash(NamedTuple):
    """Holds an effect and a later precondition that rule each other out, with their probability."""

    probability: float
    entity: int
    attribute: int
    effect: int
    precondition: int


class StoryDecoder(Registrable):
    """Turns a story's scores into its conflict, the reason for that, and its states."""

    default_implementation = "separate"

    def rescored(self, scores: StoryScores) -> StoryScores:
        """Returns the `scores` by which stories and conflicts are chosen."""
        return scores

    def explained(
        self, scores: StoryScores, conflict: Conflict, is_implausible: bool
    ) -> tuple[Tensor, Clash | None]:
        """Returns the states' values to report, and the clash among them that explains the conflict.

        # Parameters

        scores : The story's scores.
        conflict : The indices of the two sentences that were chosen.
        is_implausible : Whether the story was judged implausible.
        """
        raise NotImplementedError

    def decode(self, story: Story, scores: StoryScores, is_implausible: bool) -> Story:
        """Returns `story` with the conflict, the reason and the states that its `scores` give.

        `is_implausible` says whether the story was judged implausible.
        """
        values, clash = scores.values, None
        story = Story(story.sentences, story.entities)
        if len(scores.conflicts):
            confidence, best = scores.conflicts.softmax(0).max(0)
            first, second = sentence_pairs(len(story.sentences))[:, best].tolist()
            story = replace(story, conflict=(first, second), conflict_confidence=round(float(confidence), 4))
            if story.entities:
                values, clash = self.explained(scores, (first, second), is_implausible)
        if clash:
            attribute = scores.attributes[clash.attribute]
            names = attribute.values[clash.effect - 1], attribute.values[clash.precondition - 1]
            reason = Reason(clash.entity, attribute.name, *names)
            story = replace(story, reason=reason, reason_confidence=round(clash.probability, 4))
        entities = (
            Entity(entity.name, *(tuple(map(tuple, side)) for side in sides))
            for entity, sides in zip(story.entities, values.transpose(1, 2).tolist(), strict=True)
        )
        return replace(story, entities=tuple(entities))


@StoryDecoder.register("separate")
class SeparateDecoder(StoryDecoder):
    """Lets each head decide alone, as the paper does.

    There is a reason only if the states happen to clash.
    """

    def explained(
        self, scores: StoryScores, conflict: Conflict, is_implausible: bool
    ) -> tuple[Tensor, Clash | None]:
        chosen = torch.nn.functional.one_hot(scores.values, scores.probabilities.size(-1))
        clash = _likeliest_clash(scores.probabilities * chosen, conflict, scores.attributes)
        return scores.values, clash if clash.probability else None


@StoryDecoder.register("joint")
class JointDecoder(StoryDecoder):
    """Chooses the conflict and the states together, so that a clash of states explains the conflict.

    # Parameters

    clash_weight : How much a likely clash of states adds to a pair's score, and so to its story's.
    reason_threshold : The least probability of a clash that is given as the reason.
    state_threshold : The least probability of any other value that is claimed at an implausible story's
        conflict.
    """

    def __init__(
        self, clash_weight: float = 0.5, reason_threshold: float = 0.1, state_threshold: float = 0.9
    ) -> None:
        self._clash_weight = clash_weight
        self._reason_threshold = reason_threshold
        self._state_threshold = state_threshold

    def rescored(self, scores: StoryScores) -> StoryScores:
        if not len(scores.conflicts):
            return scores
        steps, table = scores.probabilities.size(1), _clash_table(scores.attributes)
        # Shape: (earlier, later). An entity at a time, since a long story has many of both.
        clashes = torch.zeros(steps, steps)
        for entity in scores.probabilities:
            each = torch.einsum("iav,avw,jaw->ija", entity[:, EFFECT], table, entity[:, PRECONDITION])
            clashes = torch.maximum(clashes, each.amax(-1))
        earlier, later = sentence_pairs(steps)
        conflicts = scores.conflicts + self._clash_weight * (clashes[earlier, later] / _UNEXPLAINED).log1p()
        gain = float(conflicts.logsumexp(0) - scores.conflicts.logsumexp(0))
        return replace(
            scores, conflicts=conflicts, implausibility=max(scores.implausibility + gain, NO_CONFLICT)
        )

    def explained(
        self, scores: StoryScores, conflict: Conflict, is_implausible: bool
    ) -> tuple[Tensor, Clash | None]:
        sentences, sides = list(conflict), [EFFECT, PRECONDITION]
        is_claim = _claim_table(scores.attributes)
        # Shape: (entities, 2, attributes): the effects of the first sentence, and the second's preconditions.
        cells, probabilities = scores.values[:, sentences, sides], scores.probabilities[:, sentences, sides]
        if is_implausible:
            doubtful = (
                probabilities.take_along_dim(cells.unsqueeze(-1), -1).squeeze(-1) < self._state_threshold
            )
            cells[doubtful & _are_claims(cells, is_claim)] = 0
        clash = _likeliest_clash(scores.probabilities, conflict, scores.attributes)
        is_reason = clash.probability > 0 and clash.probability >= self._reason_threshold
        if is_reason:
            cells[clash.entity, :, clash.attribute] = torch.tensor([clash.effect, clash.precondition])
        if is_implausible and not _are_claims(cells, is_claim).any():
            # A story that is judged implausible comes with at least its surest claim.
            entity, side, attribute, value = _position_of_max(probabilities * is_claim)
            cells[entity, side, attribute] = value
        values = scores.values.clone()
        values[:, sentences, sides] = cells
        return values, clash if is_reason else None


@cache
def _clash_table(attributes: Attributes) -> Tensor:
    """Shape: (attributes, effect, precondition)."""
    values = range(most_values(attributes))
    return torch.tensor(
        [[[one.clashes(effect, needed) for needed in values] for effect in values] for one in attributes]
    ).float()


@cache
def _claim_table(attributes: Attributes) -> Tensor:
    """Shape: (attributes, values). The values that say something: neither unknown nor the default."""
    values = range(most_values(attributes))
    return torch.tensor([[value not in (0, one.default) for value in values] for one in attributes])


def _likeliest_clash(probabilities: Tensor, conflict: Conflict, attributes: Attributes) -> Clash:
    effects, needs = probabilities[:, conflict[0], EFFECT], probabilities[:, conflict[1], PRECONDITION]
    # Shape: (entities, attributes, effect, precondition)
    both = effects.unsqueeze(-1) * needs.unsqueeze(-2) * _clash_table(attributes)
    return Clash(float(both.max()), *_position_of_max(both))


def _are_claims(values: Tensor, is_claim: Tensor) -> Tensor:
    return is_claim[torch.arange(len(is_claim)), values]


def _position_of_max(scores: Tensor) -> list[int]:
    return [int(index) for index in torch.unravel_index(scores.argmax(), scores.shape)]
