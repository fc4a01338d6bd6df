"""Chooses words for what an action leaves unsaid, by pointing at a word of the text or at a usual name."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from cgli_allennlp.flow import names
from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.filler_options import FEATURES, USUAL_NAMES, Options
from cgli_allennlp.flow.network.layers import IMPOSSIBLE, PairScorer, choice_loss, padded
from cgli_allennlp.text.gaps import Candidate

# "The mixture" is true of nearly any result, and so tells the reader least.
_VAGUE = names.head(USUAL_NAMES[0])
_VAGUE_HEADS = {_VAGUE, names.head("mix")}
_NAMES = 2


class FillerChooser(nn.Module):
    """Scores the words that could fill each gap, from vectors of this `size`."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.usual_names = nn.Parameter(0.3 * torch.randn(len(USUAL_NAMES), size))
        self.pointer = PairScorer(size, FEATURES, 1, dropout)

    def forward(self, encoding: Encoding, actions: Tensor, options: list[Options]) -> Tensor:
        """Shape: (gaps, options)"""
        rows, mask = padded([one.rows for one in options], FEATURES, actions)
        indices = torch.zeros_like(mask, dtype=torch.long)
        indices[mask] = indices.new_tensor([word for one in options for word in one.words])
        vectors = torch.cat([encoding.vectors, self.usual_names])[indices]
        logits = self.pointer(actions[[one.action for one in options]], vectors, rows, mask)
        return logits.squeeze(-1).masked_fill(~mask, IMPOSSIBLE)

    @staticmethod
    def loss(logits: Tensor, options: list[Options], accepted: list[tuple[Candidate, ...]]) -> Tensor:
        """Returns a loss for which any accepted head word is right, but the vague one only if it is alone."""
        is_right = torch.zeros(logits.shape, dtype=torch.bool)
        for row, (one, fillers) in enumerate(zip(options, accepted, strict=True)):
            heads = {names.head(filler.text) for filler in fillers}
            heads = heads - _VAGUE_HEADS or {_VAGUE}
            is_right[row, : len(one.stems)] = is_right.new_tensor([stem in heads for stem in one.stems])
        return choice_loss(logits, is_right.to(logits.device))


def likeliest_names(options: Options, logits: Tensor) -> list[tuple[str, float]]:
    """Adds up the options that have one head word, and words each as its likeliest option does."""
    is_kept = [
        is_allowed or stem in _VAGUE_HEADS
        for is_allowed, stem in zip(options.is_allowed, options.stems, strict=True)
    ]
    probabilities = (
        logits.masked_fill(~logits.new_tensor(is_kept, dtype=torch.bool), IMPOSSIBLE).softmax(-1).tolist()
    )
    totals: dict[str, float] = defaultdict(float)
    wordings: dict[str, str] = {}
    for probability, stem, wording in sorted(
        zip(probabilities, options.stems, options.wordings, strict=False), reverse=True
    ):
        if probability and stem not in _VAGUE_HEADS:
            totals[stem] += probability
            wordings.setdefault(stem, wording)
    best = sorted(totals, key=totals.__getitem__, reverse=True)[:_NAMES]
    return [(f"the {wordings[stem]}", totals[stem]) for stem in best]
