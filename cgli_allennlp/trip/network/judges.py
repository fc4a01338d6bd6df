"""The heads that say whether a story is implausible, and which two sentences clash."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from torch import Tensor, nn
from torch.nn.functional import softplus

from cgli_allennlp.text.conflicts import Conflict
from cgli_allennlp.trip.types import Verdict

# The log-odds of a conflict in a story of one sentence.
NO_CONFLICT = -20.0
# Sentences further apart than this look alike.
_REACH = 4


class Judgement(NamedTuple):
    """Holds a judge's scores, in a row for each entity or one for the whole story."""

    # Shape: (rows, pairs), in the order of `sentence_pairs`.
    conflicts: Tensor
    # Shape: (rows,). The log-odds that the story is implausible.
    implausibility: Tensor
    sentence_count: int

    def conflict_scores(self, conflict: Conflict) -> Tensor:
        """Returns each row's score for the pair of sentences in `conflict`."""
        return self.conflicts[:, sentence_pairs(self.sentence_count).T.tolist().index(list(conflict))]


def sentence_pairs(count: int) -> Tensor:
    """Returns the earlier and the later sentence of each pair among `count`. Shape: (2, pairs)"""
    return torch.triu_indices(count, count, 1)


class StoryJudge(nn.Module, Registrable):
    """Judges one story at a time, so the other story of a pair, and their order, change nothing."""

    default_implementation = "separate_heads"

    def forward(self, steps: Tensor, sentences: Tensor) -> Judgement:
        """Scores one story, and each pair of its sentences.

        # Parameters

        steps : A vector for each entity at each sentence. Shape: (entities, steps, size)
        sentences : A vector for each sentence. Shape: (steps, size)
        """
        raise NotImplementedError

    def loss(self, judgements: Sequence[Judgement], verdicts: Sequence[Verdict]) -> Tensor:
        """Returns the loss of the `judgements` of an instance's stories, given their `verdicts`."""
        raise NotImplementedError


@StoryJudge.register("separate_heads")
class SeparateHeads(StoryJudge):
    """Scores plausibility and conflicts with the paper's two linear heads (CGLI, eq. 12-17).

    Each entity trains them by itself.

    # Parameters

    size : The width of a step's vector, which the model gives.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.conflict = nn.Linear(2 * size, 1)
        self.plausibility = nn.Linear(size, 2)

    def forward(self, steps: Tensor, sentences: Tensor) -> Judgement:
        earlier, later = sentence_pairs(len(sentences))
        # Shape: (entities, pairs)
        conflicts = self.conflict(torch.cat([steps[:, earlier], steps[:, later]], dim=-1)).squeeze(-1)
        implausible, plausible = self.plausibility(steps.mean(1)).float().unbind(-1)
        return Judgement(conflicts.float(), implausible - plausible, len(sentences))

    def loss(self, judgements: Sequence[Judgement], verdicts: Sequence[Verdict]) -> Tensor:
        losses = []
        for judgement, verdict in zip(judgements, verdicts, strict=True):
            loss = _plausibility_loss(judgement, verdict) + 0 * judgement.conflicts.sum()
            if verdict.conflict:
                loss = loss + judgement.conflicts.logsumexp(1) - judgement.conflict_scores(verdict.conflict)
            losses.append(loss.mean())
        return torch.stack(losses).mean()


@StoryJudge.register("one_softmax")
class OneSoftmax(StoryJudge):
    """Trains one softmax over the sentence pairs of both stories.

    A story is as implausible as its pairs of sentences clash.

    # Parameters

    size : The width of a sentence's vector, which the model gives.
    hidden_size : The width of the layers that compare two sentences.
    alone_weight : The weight of the loss for judging each story without the other.
    """

    def __init__(self, size: int, hidden_size: int = 128, alone_weight: float = 0.5) -> None:
        super().__init__()
        self.earlier, self.later = nn.Linear(size, hidden_size), nn.Linear(size, hidden_size)
        self.compare = nn.Sequential(
            nn.Linear(3 * hidden_size, hidden_size), nn.GELU(), nn.Linear(hidden_size, 1)
        )
        self.distance = nn.Parameter(torch.full((_REACH,), -2.0))
        self._alone_weight = alone_weight

    def forward(self, steps: Tensor, sentences: Tensor) -> Judgement:
        earlier, later = sentence_pairs(len(sentences)).to(sentences.device)
        # Shape: (pairs, hidden)
        first, second = self.earlier(sentences)[earlier], self.later(sentences)[later]
        conflicts = self.compare(torch.cat([first, second, first * second], dim=-1)).squeeze(-1).float()
        # Shape: (1, pairs)
        conflicts = (conflicts + self.distance[(later - earlier).clamp(max=_REACH) - 1]).unsqueeze(0)
        implausibility = nn.functional.pad(conflicts, (0, 1), value=NO_CONFLICT).logsumexp(1)
        return Judgement(conflicts, implausibility, len(sentences))

    def loss(self, judgements: Sequence[Judgement], verdicts: Sequence[Verdict]) -> Tensor:
        everything = torch.cat([judgement.implausibility for judgement in judgements]).logsumexp(0)
        losses = []
        for judgement, verdict in zip(judgements, verdicts, strict=True):
            # Without this term, only the difference between two stories would mean anything.
            losses.append(self._alone_weight * _plausibility_loss(judgement, verdict))
            if verdict.conflict:
                losses.append(everything - judgement.conflict_scores(verdict.conflict))
            elif not verdict.is_plausible:
                losses.append(everything - judgement.implausibility)
        return torch.cat(losses).sum()


def _plausibility_loss(judgement: Judgement, verdict: Verdict) -> Tensor:
    return softplus(judgement.implausibility if verdict.is_plausible else -judgement.implausibility)
