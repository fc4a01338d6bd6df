"""How to run a few layers of each family of transformers, which have no common interface for that."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from cgli_allennlp.modules.quantization import Int8Linear


class Bert:
    """BERT and RoBERTa, and the base of the other families."""

    # The layers that get adapters, by their names within a transformer layer.
    adapted = r".*\.((query|key|value)(_proj)?|dense)"
    layers_name = "encoder.layer"

    def __init__(self, network: Any) -> None:
        self.network = network
        self.layers = network.get_submodule(self.layers_name)

    def input_modules(self) -> list[nn.Module]:
        """Returns the modules that come before the first layer, in order."""
        # A small ELECTRA has embeddings that are narrower than its layers.
        names = ("embeddings", "embeddings_project")
        return [getattr(self.network, name) for name in names if hasattr(self.network, name)]

    def run(self, layers: Iterable[Any], hidden: Tensor, mask: Tensor | None) -> Tensor:
        attention_mask = _key_mask(hidden, mask)
        for layer in layers:
            hidden = layer(hidden, attention_mask=attention_mask)
        return hidden

    def normalized(self, hidden: Tensor) -> Tensor:
        """Returns a layer's output on the scale that the network's own output has."""
        return hidden


class DistilBert(Bert):
    adapted = r".*\.(\w+_lin|lin\d)"
    layers_name = "transformer.layer"


class Deberta(Bert):
    def run(self, layers: Iterable[Any], hidden: Tensor, mask: Tensor | None) -> Tensor:
        encoder = self.network.encoder
        keys = (hidden.new_ones(hidden.shape[:2], dtype=torch.bool) if mask is None else mask)[:, None, None]
        return run_deberta_layers(encoder, layers, hidden, keys, encoder.get_rel_pos(hidden), hidden.size(1))


def run_deberta_layers(
    encoder: Any, layers: Iterable[Any], hidden: Tensor, mask: Tensor, distances: Tensor, reach: int
) -> Tensor:
    """Runs `layers` over pieces whose `distances` are all less than `reach`."""
    table = encoder.get_rel_embedding()
    for layer in layers:
        with _within_reach(layer.attention.self, table, reach) as nearby:
            hidden = layer(hidden, mask, relative_pos=distances, rel_embeddings=nearby)[0]
    return hidden


@contextmanager
def _within_reach(attention: Any, table: Tensor, reach: int) -> Iterator[Tensor]:
    # Each layer projects the embeddings of all 512 distances, which costs more than a short text does.
    # It gives the same result with only those that can occur.
    middle, shares_key = len(table) // 2, attention.share_att_key
    reach = attention.pos_ebd_size = min(reach, middle)
    nearby = slice(middle - reach, middle + reach)
    if shares_key and isinstance(attention.key_proj, Int8Linear):
        # Rounded layers do not learn, so one projection serves every text.
        attention.share_att_key = False
        attention.pos_key_proj = lambda _: attention.key_proj.of_table(table)[None, nearby]
        attention.pos_query_proj = lambda _: attention.query_proj.of_table(table)[None, nearby]
    try:
        yield table[nearby]
    finally:
        if attention.share_att_key != shares_key:
            del attention.pos_key_proj, attention.pos_query_proj
        attention.pos_ebd_size, attention.share_att_key = middle, shares_key


class ModernBert(Bert):
    adapted = r".*\.(Wqkv|Wi|Wo)"
    layers_name = "layers"

    def run(self, layers: Iterable[Any], hidden: Tensor, mask: Tensor | None) -> Tensor:
        config, positions = self.network.config, torch.arange(hidden.size(1), device=hidden.device)
        # Shape: (batch or 1, 1, length, length). Padding attends to itself, so that no row is empty.
        near = (positions - positions.unsqueeze(1)).abs()[None, None]
        is_seen = (near <= config.local_attention // 2) & (True if mask is None else mask[:, None, None])
        masks = {
            "full_attention": _key_mask(hidden, mask),
            "sliding_attention": _additive(hidden, is_seen | (near == 0)),
        }
        rotations = {
            kind: self.network.rotary_emb(hidden, positions[None], kind) for kind in set(config.layer_types)
        }
        for layer in layers:
            kind = layer.attention_type
            hidden = layer(hidden, attention_mask=masks[kind], position_embeddings=rotations[kind])
        return hidden

    def normalized(self, hidden: Tensor) -> Tensor:
        return self.network.final_norm(hidden)


_FAMILIES: dict[str, type[Bert]] = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra"), Bert),
    "distilbert": DistilBert,
    "deberta-v2": Deberta,
    "modernbert": ModernBert,
}


def architecture_of(network: Any) -> Bert:
    """Returns the way to run this network's layers."""
    kind = network.config.model_type
    # The largest DeBERTa-v2 models have a convolution after their first layer.
    if kind not in _FAMILIES or getattr(network.config, "conv_kernel_size", 0) > 0:
        raise ConfigurationError(
            f'This encoder runs a transformer a few layers at a time, which fails for a "{kind}" model. '
            "Set model.transformer.name to a BERT, RoBERTa, DistilBERT, ELECTRA, DeBERTa-v3 or ModernBERT."
        )
    return _FAMILIES[kind](network)


def _key_mask(hidden: Tensor, mask: Tensor | None) -> Tensor | None:
    # transformers' own helper reads the mask's values, which would wait for a GPU.
    return None if mask is None else _additive(hidden, mask[:, None, None])


def _additive(hidden: Tensor, is_seen: Tensor) -> Tensor:
    return torch.where(is_seen, 0.0, -torch.inf).to(hidden.dtype)
