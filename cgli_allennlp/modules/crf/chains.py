"""Dynamic programming over chains of tags, in batches. One recurrence serves every question."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

# Folds one dimension: `logsumexp` sums over paths, and `amax` keeps the best.
Fold = Callable[[Tensor, int], Tensor]


class Transitions(NamedTuple):
    """With a leading batch dimension, each chain has its own."""

    start: Tensor  # (tags,)
    between: Tensor  # (from, to)
    end: Tensor  # (tags,)

    def per_chain(self, count: int) -> "Transitions":
        start, between, end = self
        return Transitions(start.expand(count, -1), between.expand(count, -1, -1), end.expand(count, -1))


def prefix_scores(emissions: Tensor, mask: Tensor, start: Tensor, between: Tensor, fold: Fold) -> Tensor:
    """Fold the paths that end in each tag at each step. Masked steps repeat the last real one."""
    # Shape: (batch, tags)
    scores = start + emissions[:, 0]
    history = [scores]
    for step in range(1, emissions.size(1)):
        extended = fold(scores.unsqueeze(-1) + between, -2) + emissions[:, step]
        scores = torch.where(mask[:, step, None], extended, scores)
        history.append(scores)
    # Shape: (batch, steps, tags)
    return torch.stack(history, dim=1)


def log_partition(emissions: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    prefixes = prefix_scores(emissions, mask, transitions.start, transitions.between, torch.logsumexp)
    # Shape: (batch,)
    return torch.logsumexp(prefixes[:, -1] + transitions.end, -1)


def path_scores(emissions: Tensor, tags: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    # Shape: (batch, steps)
    emitted = emissions.gather(-1, tags.unsqueeze(-1)).squeeze(-1)
    start, between, end = transitions.per_chain(len(tags))
    rows = torch.arange(len(tags), device=tags.device).unsqueeze(1)
    entered = torch.cat([start[rows, tags[:, :1]], between[rows, tags[:, :-1], tags[:, 1:]]], 1)
    # Shape: (batch, 1)
    last_tags = tags.gather(1, mask.sum(1, keepdim=True) - 1)
    return torch.where(mask, emitted + entered, 0).sum(1) + end[rows, last_tags].squeeze(1)


def best_paths(emissions: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """Viterbi decoding. Masked steps repeat the last tag."""
    prefixes = prefix_scores(emissions, mask, transitions.start, transitions.between, torch.amax)
    # Shape: (batch,)
    tags = (prefixes[:, -1] + transitions.end).argmax(-1)
    path, rows = [tags], torch.arange(len(tags), device=tags.device)
    between = transitions.per_chain(len(tags)).between
    for step in range(emissions.size(1) - 1, 0, -1):
        previous = (prefixes[:, step - 1] + between[rows, :, tags]).argmax(-1)
        tags = torch.where(mask[:, step], previous, tags)
        path.append(tags)
    # Shape: (batch, steps)
    return torch.stack(path[::-1], dim=1)


def marginals(emissions: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """Each tag's probability at each step, and zero at masked steps."""
    # Shape: (batch, steps, 1). Reverses each sequence and leaves its padding at the end.
    steps = torch.arange(emissions.size(1), device=emissions.device)
    mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps).unsqueeze(-1)
    # Shape: (batch, steps, tags)
    prefixes = prefix_scores(emissions, mask, transitions.start, transitions.between, torch.logsumexp)
    suffixes = prefix_scores(
        emissions.take_along_dim(mirror, 1), mask, transitions.end, transitions.between.mT, torch.logsumexp
    ).take_along_dim(mirror, 1)
    return torch.where(mask.unsqueeze(-1), (prefixes + suffixes - emissions).softmax(-1), 0)
