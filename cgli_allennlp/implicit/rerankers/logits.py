"""A re-ranker that learns gives each candidate two logits: that it was meant, and that it is plausible."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cgli_allennlp.implicit.rerankers.base import Choice
from cgli_allennlp.implicit.types import Gap, words_of
from cgli_allennlp.text.gaps import Candidate


def as_candidates(texts: Sequence[str], logits: Tensor) -> list[Candidate]:
    """Scores one gap's `texts` from their `logits`, of the shape (texts, 2)."""
    scores, ratings = logits[:, 0].log_softmax(0).tolist(), logits[:, 1].sigmoid().tolist()
    return list(map(Candidate, texts, scores, ratings))


def with_rated(gaps: Sequence[Gap], choices: Sequence[Choice]) -> list[Choice]:
    """Returns `choices` with the rated candidates of `gaps` as the given ones."""
    return [one._replace(given=list(_ratings(gap))) for gap, one in zip(gaps, choices, strict=True)]


def candidate_loss(gaps: Sequence[Gap], texts: Sequence[Sequence[str]], logits: Tensor) -> Tensor:
    """Sums the losses for the ratings and references of `gaps`. Each of `texts` has a row of `logits`."""
    losses = [0 * logits.sum()]
    for gap, own_texts, own in zip(gaps, texts, logits.split(list(map(len, texts))), strict=True):
        if rated := _ratings(gap):
            predicted, gold = own[list(map(own_texts.index, rated)), 1], own.new_tensor(list(rated.values()))
            losses.append(torch.nn.functional.binary_cross_entropy_with_logits(predicted, gold))
        reference = words_of(gap.reference or "")
        if right := [index for index, text in enumerate(own_texts) if words_of(text) == reference]:
            losses.append(-own[:, 0].log_softmax(0)[right].logsumexp(0))
    return torch.stack(losses).sum()


def _ratings(gap: Gap) -> dict[str, float]:
    return {one.text: one.plausibility for one in gap.candidates if one.plausibility is not None}
