"""A BERT-style transformer, run a few layers at a time, with a frozen bottom and an adapted top."""

from collections.abc import Iterable
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.transformer import Pair, Transformer

# About 1.2 GB at a width of 768, and five times ProPara with its silver data.
_MAX_CACHED_PIECES = 400_000
_KINDS = ("bert", "roberta", "xlm-roberta", "camembert", "deberta-v2")


class LayerStack:
    """Not a module: the weights stay the transformer's."""

    def __init__(self, transformer: Transformer, layers: int | None, frozen_layers: int) -> None:
        kind = transformer.network.config.model_type
        if kind not in _KINDS or getattr(transformer.network.encoder, "conv", None):
            raise ConfigurationError(
                "This encoder needs a BERT, RoBERTa or DeBERTa-v3 model. Choose one of those."
            )
        self._is_deberta = kind == "deberta-v2"
        encoder = transformer.network.encoder
        self.depth = len(encoder.layer) if layers is None else layers
        if not 0 <= frozen_layers <= self.depth <= len(encoder.layer):
            raise ConfigurationError(
                f"The transformer has {len(encoder.layer)} layers. Keep frozen_layers <= layers <= that."
            )
        del encoder.layer[self.depth :]
        self._transformer = transformer
        self._frozen = torch.nn.ModuleList([transformer.network.embeddings, *encoder.layer[:frozen_layers]])
        self._frozen.requires_grad_(False)
        self.frozen_layers = frozen_layers
        self._cache: dict[tuple[int, ...], Tensor] = {}
        self._cached_pieces = 0

    def add_adapters(self, rank: int) -> None:
        """LoRA in the layers that learn, in place of training their own weights."""
        if rank and self.depth > self.frozen_layers:
            from peft import LoraConfig, inject_adapter_in_model

            layer_numbers = "|".join(map(str, range(self.frozen_layers, self.depth)))
            targets = rf"encoder\.layer\.({layer_numbers})\..*\.((query|key|value)(_proj)?|dense)"
            inject_adapter_in_model(
                LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), self._transformer.network
            )

    def frozen_output(self, pair: Pair, remember: bool) -> Tensor:
        """Shape: (1, length, hidden). It never changes, so training computes it once for each text."""
        key, device = tuple(pair.ids), self._transformer.device
        if key in self._cache:
            return self._cache[key].to(device)
        embeddings = self._frozen.eval()[0]
        types = self._transformer.type_arguments(torch.tensor([pair.type_ids], device=device))
        hidden = embeddings(input_ids=torch.tensor([pair.ids], device=device), **types)
        with torch.no_grad():
            hidden = self.run(hidden, 0, self.frozen_layers)
        if remember and self._cached_pieces + len(key) <= _MAX_CACHED_PIECES:
            self._cache[key] = hidden.cpu()
            self._cached_pieces += len(key)
        return hidden

    def run(self, hidden: Tensor, start: int, stop: int) -> Tensor:
        encoder = self._transformer.network.encoder
        with self._transformer.precision():
            if self._is_deberta:
                return _run_deberta(encoder, hidden, encoder.layer[start:stop])
            for layer in encoder.layer[start:stop]:
                hidden = layer(hidden)
        return hidden


def _run_deberta(encoder: Any, hidden: Tensor, layers: Iterable[Any]) -> Tensor:
    mask = encoder.get_attention_mask(hidden.new_ones(hidden.shape[:2]))
    distances, table = encoder.get_rel_pos(hidden), encoder.get_rel_embedding()
    # Each layer projects the embeddings of all 512 distances, which costs more than a short text does.
    # It gives the same result with only those that occur.
    middle = len(table) // 2
    reach = min(int(distances.max()) + 1, middle)
    for layer in layers:
        attention = layer.attention.self
        attention.pos_ebd_size = reach
        try:
            nearby = table[middle - reach : middle + reach]
            hidden = layer(hidden, mask, relative_pos=distances, rel_embeddings=nearby)[0]
        finally:
            attention.pos_ebd_size = middle
    return hidden
