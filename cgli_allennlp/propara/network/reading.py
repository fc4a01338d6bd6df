"""What the model's heads make of a paragraph, before decoding."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cgli_allennlp.propara.network.span_head import Answer

# An entity's answer for each of its n + 1 states, or None where it does not exist.
Track = list[Answer | None]


@dataclass
class Reading:
    """Holds the heads' scores for one paragraph, with its windows joined."""

    # Shape of each: (steps, tags). One per entity.
    emissions: list[Tensor] = field(default_factory=list)
    # For each entity and state.
    answers: list[list[list[Answer]]] = field(default_factory=list)
    location_loss: Tensor | float = 0.0


def padded_emissions(readings: Sequence[Reading]) -> tuple[Tensor, Tensor]:
    """Returns the emissions of all the entities as one padded batch, with its mask."""
    rows = [row for reading in readings for row in reading.emissions]
    # Shape: (entities, steps, tags) and (entities, steps)
    mask = pad_sequence([row.new_ones(len(row), dtype=torch.bool) for row in rows], batch_first=True)
    return pad_sequence(rows, batch_first=True), mask
