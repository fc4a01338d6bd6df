"""What every re-ranker does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from torch import Tensor

from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.gaps import Candidate


class Choice(NamedTuple):
    """Holds one gap, what the generator proposes for it, and the candidates that the user gave."""

    view: GapView
    proposals: Mapping[str, float]
    given: Sequence[str] = ()


class Reranker(torch.nn.Module, Registrable):
    """Scores candidates. A subclass implements `forward`, and `loss` if it learns."""

    default_implementation = "perplexity"

    # If true, a given candidate is judged against the generator's too.
    needs_proposals = False
    # If false, the model's scorer stays as it is.
    trains_scorer = False

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        """Scores candidates for the gap in `view`.

        It returns every `given` candidate, in order. If there are none, it returns those of the generator's
        `proposals` that are worth it.
        """
        raise NotImplementedError

    def loss(self, gap: Gap, view: GapView, proposals: Mapping[str, float]) -> Tensor | None:
        """Returns the loss of a labelled `gap`, given its `view` and `proposals`, if this one learns."""
        return None

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        """Returns what `forward` does for each of the `choices`."""
        return [self(*choice) for choice in choices]

    def total_loss(self, gaps: Sequence[Gap], choices: Sequence[Choice]) -> Tensor:
        """Adds up `loss` over a batch of `gaps` and their `choices`."""
        losses = [self.loss(gap, one.view, one.proposals) for gap, one in zip(gaps, choices, strict=True)]
        return sum((loss for loss in losses if loss is not None), torch.zeros(()))


class BatchReranker(Reranker):
    """A re-ranker whose gaps share their passes. A subclass implements `rerank`."""

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        return self.rerank([Choice(view, proposals, given)])[0]

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        raise NotImplementedError
