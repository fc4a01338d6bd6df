"""Describes an entity in sentences that do not name it."""

import torch
from torch import Tensor, nn


class ImpliedStates(nn.Module):
    """Lets each entity attend to each sentence, where it may find its pronoun or a verb that needs it."""

    def __init__(self, hidden: int, embedding: int, size: int, dropout: float) -> None:
        super().__init__()
        self.piece = nn.Sequential(nn.Dropout(dropout), nn.Linear(hidden, size), nn.LayerNorm(size))
        self.name = nn.Sequential(nn.Linear(embedding, size), nn.LayerNorm(size))
        self.query = nn.Linear(size, size)
        # By whether this sentence names the entity, and whether the one before it does.
        self.recency = nn.Embedding(4, size)
        self.output = nn.Sequential(
            nn.Linear(5 * size, size), nn.GELU(), nn.Dropout(dropout), nn.Linear(size, size)
        )

    def forward(
        self, hidden: Tensor, names: Tensor, contexts: Tensor, mentions: Tensor, in_step: Tensor
    ) -> Tensor:
        """`mentions` has shape (entities, steps, pieces). The result has shape (entities, steps, size)."""
        pieces, anywhere = self.piece(hidden), mentions.sum(1)
        # Shape: (entities, size)
        entities = (anywhere @ pieces + self.name(names)) / (anywhere.sum(1, keepdim=True) + 1)
        # Shape: (entities, 1, pieces)
        likeness = (self.query(entities) @ pieces.T).unsqueeze(1) / pieces.size(1) ** 0.5
        # Shape of each: (entities, steps, size)
        found = likeness.masked_fill(~in_step, -1e4).softmax(-1) @ pieces
        is_named = mentions.any(-1).long()
        entities = entities.unsqueeze(1) + self.recency(2 * is_named + nn.functional.pad(is_named, (1, -1)))
        contexts = contexts.expand_as(entities)
        return self.output(torch.cat([entities, contexts, found, entities * contexts, entities * found], -1))
