"""Small layers that the flow model's heads are built from."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

# A logit that softmax gives no probability, and that stays finite in half precision.
IMPOSSIBLE = -1e4


class PairScorer(nn.Module):
    """Scores pairs from a vector for each side and from features of the pair."""

    def __init__(self, size: int, features: int, outputs: int, dropout: float) -> None:
        super().__init__()
        hidden = size // 2
        self.first, self.second = nn.Linear(size, hidden), nn.Linear(size, hidden)
        self.features = nn.Linear(features, hidden)
        self.hidden = nn.Sequential(nn.Linear(4 * hidden, hidden), nn.GELU(), nn.Dropout(dropout))
        self.rivals = nn.Linear(hidden, hidden)
        self.output = nn.Linear(hidden, outputs)
        # The features also count directly, so that they are learned from the first batches.
        self.direct = nn.Linear(features, outputs, bias=False)
        self.dropout = nn.Dropout(dropout)

    def forward(self, first: Tensor, second: Tensor, features: Tensor, mask: Tensor | None = None) -> Tensor:
        """Takes (rows, size), (rows or 1, options, size) and (rows, options, features)."""
        first, second = torch.broadcast_tensors(
            self.first(self.dropout(first)).unsqueeze(1), self.second(self.dropout(second))
        )
        seen = torch.cat(
            [first, second, first * second, nn.functional.gelu(4 * self.features(features))], dim=-1
        )
        hidden = self.hidden(seen)
        # Each option also sees the strongest of its row's options.
        masked = hidden if mask is None else hidden.masked_fill(~mask.unsqueeze(-1), IMPOSSIBLE)
        strongest = masked.amax(1, keepdim=True).clamp_min(-1) if hidden.size(1) else hidden
        # Shape: (rows, options, outputs)
        return self.output(nn.functional.gelu(hidden + self.rivals(strongest))) + 4 * self.direct(features)


class Context(nn.Module):
    """Adds to each vector of a sequence what a BiLSTM reads around it."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, size // 2, bidirectional=True)
        self.dropout, self.norm = nn.Dropout(dropout), nn.LayerNorm(size)

    def forward(self, vectors: Tensor) -> Tensor:
        """Returns the `vectors` with their context added. Shape: (length, size)"""
        return self.norm(vectors + self.lstm(self.dropout(vectors))[0]) if len(vectors) else vectors


def classifier(inputs: int, outputs: int, dropout: float, is_correction: bool = False) -> nn.Module:
    """Returns a network with one hidden layer. A correction adds nothing until it has been trained."""
    hidden = 128
    output = nn.Linear(hidden, outputs)
    if is_correction:
        nn.init.zeros_(output.weight)
        nn.init.zeros_(output.bias)
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, hidden), nn.GELU(), output)


def means(vectors: Tensor, groups: Sequence[Sequence[int]]) -> Tensor:
    """Returns the mean of each group's vectors, which is zero for an empty group."""
    members = torch.tensor([member for group in groups for member in group], dtype=torch.long)
    starts = torch.tensor([0, *map(len, groups)]).cumsum(0)[:-1]
    if not len(members):
        return vectors.new_zeros(len(groups), vectors.size(-1))
    return nn.functional.embedding_bag(members.to(vectors.device), vectors, starts.to(vectors.device))


def padded(rows: Sequence[Sequence[Sequence[float]]], width: int, like: Tensor) -> tuple[Tensor, Tensor]:
    """Returns ragged rows of features as (rows, options, width), with the mask of the real options."""
    most = max(map(len, rows), default=0)
    blank = [0.0] * width
    cells = np.array([[*row, *[blank] * (most - len(row))] for row in rows], dtype=np.float32)
    values = torch.from_numpy(cells).to(like.device)
    lengths = torch.tensor(list(map(len, rows)), device=like.device)
    return values.view(len(rows), most, width), torch.arange(most, device=like.device) < lengths.unsqueeze(1)


def choice_loss(logits: Tensor, is_right: Tensor) -> Tensor:
    """Returns the negative log-probability of any right option, summed over the rows that have one."""
    scores = logits.log_softmax(-1)
    return -(scores.masked_fill(~is_right, IMPOSSIBLE).logsumexp(-1) * is_right.any(-1)).sum()


def binary_loss(logits: Tensor, targets: Tensor, mask: Tensor | None = None) -> Tensor:
    """Returns the binary cross-entropy, summed over the cells that `mask` keeps."""
    losses = nn.functional.binary_cross_entropy_with_logits(logits, targets.to(logits), reduction="none")
    return (losses if mask is None else losses * mask).sum()


def one_hot(value: int, *bounds: int) -> list[float]:
    """Marks the first bound that the value does not exceed, or a last cell for anything larger."""
    cells = [0.0] * (len(bounds) + 1)
    cells[bisect_left(bounds, value)] = 1.0
    return cells
