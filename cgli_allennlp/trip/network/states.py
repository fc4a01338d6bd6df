"""The precondition and effect heads (CGLI, eq. 7-8 and 18)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cgli_allennlp.trip.attributes import Attributes, most_values
from cgli_allennlp.trip.network.crf_bank import CrfBank
from cgli_allennlp.trip.types import Entity

PRECONDITION, EFFECT = range(2)

# An emission that leaves a value no probability, and still fits in half precision.
NEVER = -1e4


def state_tags(entities: Sequence[Entity]) -> Tensor:
    """Returns the labelled values, with the preconditions first. Shape: (entities, steps, heads)"""
    return torch.tensor(
        [
            [before + after for before, after in zip(one.preconditions, one.effects, strict=True)]
            for one in entities
        ]
    )


class StateHeads(nn.Module):
    """Scores the values of each attribute, as a precondition and as an effect.

    # Parameters

    attributes : The attributes, of which each has two heads.
    size : The width of a step's vector.
    use_crf : Gives each head a CRF over the steps.
    hidden_layer : Puts a tanh layer before the heads.
    share_hidden_layer : If false, each head has a tanh layer of its own.
    dropout : The dropout before and after the tanh layer.
    rare_value_weight : Weights a value's loss by its rarity among its head's labels, raised to this power.
    """

    _is_value: Tensor
    # Shape: (heads, values). How often training has seen each value so far.
    value_counts: Tensor

    def __init__(
        self,
        attributes: Attributes,
        size: int,
        use_crf: bool,
        hidden_layer: bool,
        share_hidden_layer: bool = True,
        dropout: float = 0.0,
        rare_value_weight: float = 0.0,
    ) -> None:
        super().__init__()
        self.names = [f"{side}_{one.name}" for side in ("precondition", "effect") for one in attributes]
        self._attribute_count, self._most_values = len(attributes), most_values(attributes)
        counts = [len(attribute.values) + 1 for attribute in attributes] * 2
        self._is_shared = share_hidden_layer or not hidden_layer
        # The heads' own layers lie side by side in one matrix.
        width = size if self._is_shared else len(counts) * size
        self.dropout = nn.Dropout(dropout)
        self.hidden = (
            nn.Sequential(nn.Linear(size, width), nn.Tanh(), nn.Dropout(dropout))
            if hidden_layer
            else nn.Identity()
        )
        self.output = nn.Linear(size, len(counts) * self._most_values)
        self.bank = CrfBank(dict(zip(self.names, counts, strict=True))) if use_crf else None
        is_value = torch.arange(self._most_values) < torch.tensor(counts).unsqueeze(1)
        self.register_buffer("_is_value", is_value, persistent=False)
        self._rare_value_weight = rare_value_weight
        if rare_value_weight:
            self.register_buffer("value_counts", torch.ones(is_value.shape, dtype=torch.long))
        # Most values are "unknown". Starting there saves the first epoch.
        self.output.bias.data.view(-1, self._most_values)[:, 0] += 4

    def forward(self, steps: Tensor) -> Tensor:
        """Returns each head's logits for the vectors of these `steps`."""
        hidden, heads = self.hidden(self.dropout(steps)), len(self.names)
        if self._is_shared:
            scores = self.output(hidden)
        else:
            # Shape: (heads, values, size)
            weights = self.output.weight.unflatten(0, (heads, -1))
            products = torch.einsum("...hs,hvs->...hv", hidden.unflatten(-1, (heads, -1)), weights)
            scores = products.flatten(-2) + self.output.bias
        # Shape: (entities, steps, heads, values)
        return scores.float().unflatten(-1, (heads, self._most_values)).masked_fill(~self._is_value, NEVER)

    def loss(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """Returns the loss of `tags`, summed over steps and averaged over entities and attributes."""
        if self.bank is None:
            losses = nn.functional.cross_entropy(emissions.flatten(0, 2), tags.flatten(), reduction="none")
            total = (losses * self._weights(tags).flatten() if self._rare_value_weight else losses).sum()
        else:
            total = -self.bank(emissions, tags)
        return total / len(tags) / self._attribute_count

    def _weights(self, tags: Tensor) -> Tensor:
        """Returns each label's weight, which is 1 for its head's commonest value."""
        is_label = tags.unsqueeze(-1) == torch.arange(self._most_values, device=tags.device)
        if self.training:
            self.value_counts += is_label.sum((0, 1))
        return (is_label * self._value_weights()).sum(-1)

    def _value_weights(self) -> Tensor:
        rarity = self.value_counts.amax(1, keepdim=True) / self.value_counts
        return rarity**self._rare_value_weight

    def decode(self, emissions: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the likeliest values, of shape (entities, steps, 2, attributes), and all probabilities."""
        if self._rare_value_weight:
            # A weighted loss multiplies each value's odds by its weight, so the model would claim too much.
            emissions = emissions - self._value_weights().log()
        if self.bank is None or not len(emissions):
            values, probabilities = emissions.argmax(-1), emissions.softmax(-1)
        else:
            values, probabilities = self.bank.decode(emissions), self.bank.marginals(emissions)
        return values.unflatten(2, (2, -1)).cpu(), probabilities.unflatten(2, (2, -1)).cpu()
