"""Many CRFs over the same steps, run as one batch."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import pad

from cgli_allennlp.modules.crf import chains
from cgli_allennlp.modules.crf.prior_crf import IMPOSSIBLE, PriorCrf


class CrfBank(torch.nn.Module):
    """Runs many CRFs over the same steps as one batch.

    Emissions have shape (batch, steps, CRFs, tags), padded to the most tags that any CRF has. AllenNLP's
    likelihood and Viterbi take one table of transitions for a whole batch, so they would need a pass for each
    CRF. These give each chain its own table, and the same answers.
    """

    def __init__(self, tag_counts: Mapping[str, int]) -> None:
        super().__init__()
        self.crfs = torch.nn.ModuleDict({name: PriorCrf(count) for name, count in tag_counts.items()})

    def forward(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """Returns the summed log-likelihood of the sequences of `tags` that are possible."""
        flat, mask, transitions = self._chains(emissions)
        scores = chains.path_scores(flat, tags.transpose(1, 2).flatten(0, 1), mask, transitions)
        log_likelihoods = scores - chains.log_partition(flat, mask, transitions)
        return torch.where(scores > IMPOSSIBLE / 2, log_likelihoods, 0).sum().float()

    def decode(self, emissions: Tensor) -> Tensor:
        """Returns the likeliest tags. Shape: (batch, steps, CRFs)"""
        return chains.best_paths(*self._chains(emissions)).unflatten(0, (len(emissions), -1)).transpose(1, 2)

    def marginals(self, emissions: Tensor) -> Tensor:
        """Returns each tag's probability, in the shape of the `emissions`."""
        flat = chains.marginals(*self._chains(emissions))
        return flat.unflatten(0, (len(emissions), -1)).transpose(1, 2).float()

    def _chains(self, emissions: Tensor) -> tuple[Tensor, Tensor, chains.Transitions]:
        def stacked(parts: tuple[Tensor, ...]) -> Tensor:
            most = emissions.size(-1)
            padded = [pad(part, (0, most - len(part)) * part.dim(), value=IMPOSSIBLE) for part in parts]
            return torch.cat([torch.stack(padded)] * len(emissions))

        each = (crf.constrained_transitions() for crf in self.crfs.values() if isinstance(crf, PriorCrf))
        # Shape: (batch * CRFs, steps, tags)
        flat = emissions.transpose(1, 2).flatten(0, 1).double()
        mask = torch.ones_like(flat[..., 0], dtype=torch.bool)
        return flat, mask, chains.Transitions(*map(stacked, zip(*each, strict=True)))
