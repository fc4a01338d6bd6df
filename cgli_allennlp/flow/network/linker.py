"""Decides, action by action, what each takes and where it leaves its result.

Each decision sees the results that the earlier ones have left at hand, so a result is taken once unless it
is divided, and a link may reach any distance.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cgli_allennlp.flow.network import features as described
from cgli_allennlp.flow.network.features import Choices, Places
from cgli_allennlp.flow.network.layers import IMPOSSIBLE, PairScorer, classifier, means, padded
from cgli_allennlp.flow.types import ActionKind


@dataclass(frozen=True)
class Vectors:
    """Holds a vector for each action, mention and supply, and what is already known of each action."""

    actions: Tensor
    mentions: Tensor
    supplies: Tensor
    # Its probabilities of leaving something unsaid, and of each kind. Shape: (actions, 1 + kinds)
    beliefs: Tensor


class LinkScores(NamedTuple):
    """Holds logits, with a row for each of the choices that were scored."""

    # Shape: (actions, supplies)
    supplies: Tensor
    # Shape of these three: (actions, results)
    takes: Tensor
    divides: Tensor
    mask: Tensor
    # A row for each mention that refers back, whose first option is no result. Shape: (mentions, 1 + results)
    references: Tensor


_BELIEFS = 1 + len(ActionKind)


class Linker(nn.Module):
    """Scores what each action takes and where it leaves its result, from vectors of this `size`."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.result = nn.Linear(3 * size, size)
        self.supplies = PairScorer(size, described.SUPPLY_FEATURES, 1, dropout)
        self.references = PairScorer(size, described.RESULT_FEATURES, 1, dropout)
        self.unmade_features = nn.Linear(described.UNMADE_FEATURES, size // 4)
        self.unmade = classifier(size + size // 4, 1, dropout)
        self.takes = PairScorer(size, described.RESULT_FEATURES + _BELIEFS + 2, 2, dropout)
        self.place = nn.Linear(2 * size, size)
        self.places = PairScorer(size, described.PLACE_FEATURES + _BELIEFS, 1, dropout)

    def links(self, vectors: Vectors, choices: list[Choices]) -> LinkScores:
        """Scores the supplies and the results among each action's `choices`."""
        indices = [one.action for one in choices]
        actions = vectors.actions[indices]
        supply_rows, _ = padded([one.supplies for one in choices], described.SUPPLY_FEATURES, actions)
        supplies = self.supplies(actions, vectors.supplies.unsqueeze(0), supply_rows).squeeze(-1)
        rows, mask = padded([one.result_rows for one in choices], described.RESULT_FEATURES, actions)
        results = actions.new_zeros(*mask.shape, actions.size(-1))
        results[mask] = self._result_vectors(vectors, choices)
        references, owners = self._references(vectors, choices, results, rows, mask)
        # How likely any of the action's mentions is to name each result.
        named = references.detach().softmax(-1)[:, 1:]
        most_named = torch.zeros_like(rows[..., 0]).scatter_reduce(
            0, owners.unsqueeze(1).expand_as(named), named, "amax"
        )
        beliefs = vectors.beliefs[indices].unsqueeze(1).expand(-1, mask.size(1), -1)
        # A gap needs a result that no mention names.
        unnamed_and_omitted = (1 - most_named) * beliefs[..., 0]
        seen = torch.cat([rows, beliefs, most_named.unsqueeze(-1), unnamed_and_omitted.unsqueeze(-1)], dim=-1)
        takes, divides = self.takes(actions, results, seen, mask).unbind(-1)
        return LinkScores(supplies, takes.masked_fill(~mask, IMPOSSIBLE), divides, mask, references)

    def place_scores(self, vectors: Vectors, places: list[Places]) -> Tensor:
        """Returns a logit for each place where each action can leave its result. Shape: (actions, options)"""
        indices = [one.action for one in places]
        rows, mask = padded([one.rows for one in places], described.PLACE_FEATURES, vectors.actions)
        parts = [
            means(vectors.mentions, [[] if mention is None else [mention] for mention in mentions])
            for mentions in (
                [mention for one in places for mention in one.mentions],
                [mention for one in places for mention in one.bases],
            )
        ]
        options = rows.new_zeros(*mask.shape, vectors.actions.size(-1))
        options[mask] = self.place(torch.cat(parts, dim=-1))
        seen = torch.cat([rows, vectors.beliefs[indices].unsqueeze(1).expand(-1, mask.size(1), -1)], dim=-1)
        return (
            self.places(vectors.actions[indices], options, seen, mask)
            .squeeze(-1)
            .masked_fill(~mask, IMPOSSIBLE)
        )

    def _result_vectors(self, vectors: Vectors, choices: list[Choices]) -> Tensor:
        results = [result for one in choices for result in one.results]
        parts = (
            vectors.actions[[result.touched for result in results]],
            means(vectors.actions, [sorted(result.history) for result in results]),
            means(vectors.mentions, [mentions for one in choices for mentions in one.result_mentions]),
        )
        return self.result(torch.cat(parts, dim=-1))

    def _references(
        self, vectors: Vectors, choices: list[Choices], results: Tensor, result_rows: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the logits, and for each of their rows the row of its action."""
        found = [
            (row, mention, *rest)
            for row, one in enumerate(choices)
            for mention, rest in one.references.items()
        ]
        owners = torch.tensor([one[0] for one in found], dtype=torch.long, device=mask.device)
        mentions = vectors.mentions[[one[1] for one in found]]
        own, _ = padded([one[2] for one in found], described.REFERENCE_FEATURES, mentions)
        rows = result_rows[owners]
        rows[:, : own.size(1), : described.REFERENCE_FEATURES] = own
        logits = self.references(mentions, results[owners], rows, mask[owners]).squeeze(-1)
        unmade = mentions.new_tensor([one[3] for one in found]).view(-1, described.UNMADE_FEATURES)
        none = self.unmade(
            torch.cat([mentions, nn.functional.gelu(4 * self.unmade_features(unmade))], dim=-1)
        )
        return torch.cat([none, logits.masked_fill(~mask[owners], IMPOSSIBLE)], dim=-1), owners
