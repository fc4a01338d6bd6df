"""Reads the words again, for the heads that learn from the sets with links.

Those sets have no supplies and no places. Training the first reading on them costs several points of both, so
they get a reading of their own, which corrects the first one's verbs and gaps.
"""

from torch import Tensor, nn

from cgli_allennlp.flow.network.encoder import Encoding
from cgli_allennlp.flow.network.layers import Context, classifier


class SecondReading(nn.Module):
    def __init__(self, hidden_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * hidden_size, size))
        self.context = Context(size, dropout)
        self.verbs = classifier(size, 1, dropout, is_correction=True)

    def forward(self, encoding: Encoding) -> tuple[Tensor, Tensor]:
        """Returns a vector for each word, and what to add to the log odds that it starts a verb."""
        vectors = self.context(self.projection(encoding.states) + encoding.vectors)
        return vectors, self.verbs(vectors).squeeze(-1)
