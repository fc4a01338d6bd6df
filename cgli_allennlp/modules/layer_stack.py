"""A BERT-style transformer, run layer by layer, with a frozen bottom and an adapted top."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.transformer import Pair, Transformer

# About four times what ProPara and its silver data need.
_MAX_CACHED_BYTES = 2 << 30


class Layered(NamedTuple):
    # Shape: (1, length, hidden)
    hidden: Tensor
    # Shape: (entities, length, 2 * heads * layers so far). How much each head attends from each piece
    # to the entity's mentions, and from the mentions to the piece.
    links: Tensor

    def to(self, device: torch.device) -> "Layered":
        return Layered(self.hidden.to(device), self.links.to(device))


class LayerStack:
    """Not a module: the weights stay the transformer's."""

    def __init__(self, transformer: Transformer, layers: int | None, frozen_layers: int) -> None:
        network = transformer.network
        if network.config.model_type not in ("bert", "roberta", "xlm-roberta", "camembert"):
            raise ConfigurationError("This encoder needs a BERT or RoBERTa model. Choose one of those.")
        available = len(network.encoder.layer)
        self.depth = available if layers is None else layers
        if not 0 <= frozen_layers <= self.depth <= available:
            raise ConfigurationError(
                f"The transformer has {available} layers. Keep frozen_layers <= layers <= {available}."
            )
        del network.encoder.layer[self.depth :]
        # The fused kernels do not give out their attention weights.
        network.set_attn_implementation("eager")
        self.link_count = 2 * network.config.num_attention_heads * self.depth
        self.frozen_layers = frozen_layers
        self._transformer = transformer
        self._frozen = torch.nn.ModuleList([network.embeddings, *network.encoder.layer[:frozen_layers]])
        self._frozen.requires_grad_(False)
        self._cache: dict[object, Layered] = {}
        self._cached_bytes = 0

    def encode(self, pair: Pair, mentions: Tensor, remember: bool, entity_layers=0, marks=None) -> Layered:
        """`mentions` has shape (entities, length), and weighs each piece as a mention of each entity."""
        key = (tuple(pair.ids), mentions.cpu().numpy().tobytes())
        # The frozen layers' output never changes, so training computes it once for each text.
        frozen = self._cache.get(key) or self._encode_frozen(pair, mentions)
        if remember and key not in self._cache and self._cached_bytes < _MAX_CACHED_BYTES:
            self._cache[key] = frozen.to(torch.device("cpu"))
            self._cached_bytes += frozen.hidden.nbytes + frozen.links.nbytes
        adapted = self._transformer.network.encoder.layer[self.frozen_layers :]
        if entity_layers:
            state = _run(adapted[:-entity_layers], frozen, mentions)
            return _run(adapted[-entity_layers:], Layered(state.hidden + marks, state.links), mentions)
        return _run(adapted, frozen.to(mentions.device), mentions)

    def _encode_frozen(self, pair: Pair, mentions: Tensor) -> Layered:
        embeddings, *layers = self._frozen.eval()
        ids, type_ids = torch.tensor([[pair.ids], [pair.type_ids]], device=mentions.device)
        hidden = embeddings(input_ids=ids, **self._transformer.type_arguments(type_ids))
        return _run(layers, Layered(hidden, mentions.new_zeros(*mentions.shape, 0)), mentions)


def _run(layers: Iterable[torch.nn.Module], state: Layered, mentions: Tensor) -> Layered:
    hidden, links = state.hidden, [state.links]
    shares = mentions / mentions.sum(-1, keepdim=True).clamp(min=1)
    for layer in layers:
        # Shape of attention: (1, heads, from, to)
        attended, attention = layer.attention(hidden)
        hidden = layer.feed_forward_chunk(attended)
        attention = attention.detach().expand(len(mentions), -1, -1, -1)
        # Most weights are tiny, and their square roots spread them out.
        links.append(torch.einsum("ehft,et->efh", attention, mentions).sqrt())
        links.append(torch.einsum("ehft,ef->eth", attention, shares).sqrt())
    return Layered(hidden, torch.cat(links, dim=-1))
