"""A CRF whose transitions start from counts in the training data (CGLI, section 3)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, product

import torch
from allennlp.modules import ConditionalRandomField
from allennlp.nn.util import viterbi_decode
from torch import Tensor

from cgli_allennlp.modules.crf import chains

# -inf would give NaN gradients. This is far below any emission, its exponential is exactly 0, and in
# double precision it leaves other scores readable where every path needs an unseen transition.
IMPOSSIBLE = -1e9
# The toolkit's Viterbi breaks a tie in no set order. This gives it to the lower tag.
_TIE_BREAK = 1e-10


class PriorCrf(ConditionalRandomField):
    """Until `set_prior` is called, its transitions are random and all are allowed.

    Emissions have shape (batch, steps, tags), and each row of a mask is true and then false.

    The likelihood and Viterbi decoding are the toolkit's own, but not through `forward` and `viterbi_tags`,
    which are wrong under a prior. The first ignores the forbidden transitions. The second charges them only
    10,000, which emissions can outweigh, and can return its start or end as a tag if no path is possible.
    The toolkit has no marginals.

    # Parameters

    num_tags : How many tags there are.
    sensible : The transitions that smoothing may allow, with None for the start and the end. By default, all.
    """

    has_prior: Tensor
    _is_sensible: Tensor

    def __init__(
        self, num_tags: int, sensible: Iterable[tuple[int | None, int | None]] | None = None
    ) -> None:
        super().__init__(num_tags)
        start, end = num_tags, num_tags + 1
        is_sensible = torch.zeros(end + 1, end + 1, dtype=torch.bool)
        for old, new in product([*range(num_tags), None], repeat=2) if sensible is None else sensible:
            is_sensible[start if old is None else old, end if new is None else new] = True
        is_sensible[start, end] = False
        self.register_buffer("_is_sensible", is_sensible, persistent=False)
        # Saved with the weights, so that a recovered run does not start from the counts again.
        self.register_buffer("has_prior", torch.tensor(False))

    def count_transitions(self, sequences: Iterable[Sequence[int]]) -> Tensor:
        """Count in the toolkit's layout, where two more rows and columns stand for start and end."""
        counts = [[0] * (self.num_tags + 2) for _ in range(self.num_tags + 2)]
        for tags in sequences:
            for previous, tag in self._transitions_of(tags):
                counts[previous][tag] += 1
        return torch.tensor(counts)

    def count_forbidden(self, sequences: Iterable[Sequence[int]]) -> int:
        """Returns how many of the `sequences` have a transition that the prior forbids."""
        allowed = self._constraint_mask.tolist()
        return sum(not all(allowed[old][new] for old, new in self._transitions_of(one)) for one in sequences)

    def count_unlike_the_rest(self, sequences: Iterable[Sequence[int]]) -> int:
        """Returns how many of the `sequences` would be forbidden by a prior from all the others."""
        each = [set(self._transitions_of(tags)) for tags in sequences]
        holders = Counter(transition for own in each for transition in own)
        return sum(any(holders[transition] == 1 for transition in own) for own in each)

    @torch.no_grad()
    def set_prior(self, counts: Tensor, smoothing: float = 0.0) -> None:
        """Scores u -> v as log(count(u, v) / count(u)), and forbids it if that count is 0.

        `smoothing` is first added to the `counts` of all the sensible transitions.
        """
        scores = self._log_shares(counts, smoothing)
        for own, new in self._with_parts_of(scores.where(scores.isfinite(), 0)):
            own.copy_(new)
        # The mask is apart from the scores, so neither gradients nor weight decay can lift it.
        self._constraint_mask.copy_(scores.isfinite())
        self.has_prior.fill_(True)

    @torch.no_grad()
    def lift_bans(self, counts: Tensor, smoothing: float) -> None:
        """Allows each sensible transition that is forbidden, and leaves the others' scores as they are.

        Its score comes from `counts` and `smoothing`, but starts no higher than any that was allowed.
        """
        allowed = self._constraint_mask.bool()
        lowest = torch.cat([own[is_allowed] for own, is_allowed in self._with_parts_of(allowed)]).min()
        scores = self._log_shares(counts, smoothing).minimum(lowest)
        for own, new in self._with_parts_of(scores.where(self._is_sensible & ~allowed, torch.nan)):
            own.copy_(own.where(new.isnan(), new))
        self._constraint_mask.copy_(allowed | self._is_sensible)

    def constrained_transitions(self) -> chains.Transitions:
        allowed, tags = self._constraint_mask.bool(), self.num_tags
        return chains.Transitions(
            torch.where(allowed[tags, :tags], self.start_transitions.double(), IMPOSSIBLE),
            torch.where(allowed[:tags, :tags], self.transitions.double(), IMPOSSIBLE),
            torch.where(allowed[:tags, tags + 1], self.end_transitions.double(), IMPOSSIBLE),
        )

    def is_possible(self, tags: Tensor, mask: Tensor) -> Tensor:
        """Whether each sequence keeps to the allowed transitions."""
        no_emissions = torch.zeros(*tags.shape, self.num_tags, device=tags.device)
        return chains.path_scores(no_emissions, tags, mask, self.constrained_transitions()) > IMPOSSIBLE / 2

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor | None = None) -> Tensor:
        """The summed log-likelihood of the sequences that are possible. The others' would be -inf."""
        emissions, mask = _prepared(inputs, mask)
        start, between, end = self.constrained_transitions()
        # The toolkit adds its unmasked start and end scores, so the emissions carry the difference.
        emissions = _with_ends(emissions, mask, start - self.start_transitions, end - self.end_transitions)
        # Shape: (batch,)
        scores = self._joint_likelihood(emissions, between, tags, mask)
        log_likelihoods = scores - self._input_likelihood(emissions, between, mask)
        # One step has no transition, and distributed training refuses weights that the loss does not reach.
        return (torch.where(scores > IMPOSSIBLE / 2, log_likelihoods, 0).sum() + 0 * between.sum()).float()

    @torch.no_grad()
    def decode(self, inputs: Tensor, mask: Tensor | None = None) -> Tensor:
        """Returns the likeliest tags, with shape (batch, steps). Masked steps repeat the last tag."""
        # The toolkit reads one number at a time, and each read would wait for a GPU.
        emissions, mask = (tensor.cpu() for tensor in _prepared(inputs, mask))
        start, between, end = (scores.cpu() for scores in self.constrained_transitions())
        emissions = _with_ends(emissions, mask, start, end)
        emissions -= _TIE_BREAK * torch.arange(self.num_tags, dtype=torch.double)
        paths = (viterbi_decode(rows[real], between)[0] for rows, real in zip(emissions, mask, strict=True))
        padded = [path + path[-1:] * (mask.size(1) - len(path)) for path in paths]
        return torch.tensor(padded, device=inputs.device)

    def marginals(self, inputs: Tensor, mask: Tensor | None = None) -> Tensor:
        return chains.marginals(*_prepared(inputs, mask), self.constrained_transitions()).float()

    def _transitions_of(self, tags: Sequence[int]) -> Iterable[tuple[int, int]]:
        return pairwise([self.num_tags, *tags, self.num_tags + 1])

    def _log_shares(self, counts: Tensor, smoothing: float) -> Tensor:
        smoothed = counts.to(self._is_sensible.device) + smoothing * self._is_sensible
        return (smoothed / smoothed.sum(1, keepdim=True)).log()

    def _with_parts_of(self, table: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Pairs each of the three parameters with its part of a table in the toolkit's layout."""
        tags = self.num_tags
        return [
            (self.transitions, table[:tags, :tags]),
            (self.start_transitions, table[tags, :tags]),
            (self.end_transitions, table[:tags, tags + 1]),
        ]


def _with_ends(emissions: Tensor, mask: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Adds `start` to each sequence's first emissions, and `end` to its last."""
    # Shape: (steps, 1) and (batch, 1, 1)
    steps, last = torch.arange(mask.size(1), device=mask.device)[:, None], mask.sum(1)[:, None, None] - 1
    return emissions + (steps == 0) * start + (steps == last) * end


def _prepared(inputs: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    # Autocast leaves double precision alone, so mixed precision cannot overflow in here.
    mask = torch.ones_like(inputs[..., 0], dtype=torch.bool) if mask is None else mask.bool()
    return inputs.double(), mask
