"""A BERT-style transformer, run a few layers at a time, with a frozen bottom and an adapted top."""

import re
from collections.abc import Sequence

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.encoders.architectures import architecture_of
from cgli_allennlp.modules.transformer import Pair, Transformer

# About 1.2 GB at a width of 768, and five times ProPara with its silver data.
_MAX_CACHED_PIECES = 400_000


class LayerStack:
    """Not a module: the weights stay the transformer's. Each sequence has shape (length, hidden)."""

    def __init__(self, transformer: Transformer, layers: int | None, frozen_layers: int) -> None:
        self._architecture = architecture_of(transformer.network)
        self._layers = self._architecture.layers
        self.depth = len(self._layers) if layers is None else layers
        if not 0 <= frozen_layers <= self.depth <= len(self._layers):
            raise ConfigurationError(
                f"The transformer has {len(self._layers)} layers. Keep frozen_layers <= layers <= that."
            )
        del self._layers[self.depth :]
        self._transformer = transformer
        self._frozen = torch.nn.ModuleList(
            [*self._architecture.input_modules(), *self._layers[:frozen_layers]]
        )
        self._frozen.requires_grad_(False)
        self.frozen_layers = frozen_layers
        self._cache: dict[tuple[int, ...], Tensor] = {}
        self._cached_pieces = 0

    def add_adapters(self, rank: int) -> None:
        """LoRA in the layers that learn, in place of training their own weights."""
        if rank and self.depth > self.frozen_layers:
            from peft import LoraConfig, inject_adapter_in_model

            family, numbers = self._architecture, "|".join(map(str, range(self.frozen_layers, self.depth)))
            targets = rf"{re.escape(family.layers_name)}\.({numbers})\.{family.adapted}"
            inject_adapter_in_model(
                LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), self._transformer.network
            )

    def frozen_outputs(self, pairs: Sequence[Pair], use_cache: bool) -> list[Tensor]:
        """Returns the last frozen layer's states. They never change, so training computes them once."""
        self._frozen.eval()
        cache, device = self._cache if use_cache else {}, self._transformer.device
        keys = [tuple(pair.ids) for pair in pairs]
        missing = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in cache}
        inputs = [torch.tensor([pair.ids, pair.type_ids]).T for pair in missing.values()]
        computed = dict(zip(missing, self._transformer.in_batches(self._run_frozen, inputs), strict=True))
        for key, hidden in computed.items():
            if use_cache and self._cached_pieces + len(key) <= _MAX_CACHED_PIECES:
                # A copy, since a row would keep its whole batch alive.
                cache[key] = hidden.detach().clone()
                self._cached_pieces += len(key)
        return [computed[key] if key in computed else cache[key].to(device) for key in keys]

    def run(self, sequences: Sequence[Tensor], start: int, stop: int) -> list[Tensor]:
        """Passes the sequences through the layers from `start` up to `stop`."""
        if start == stop:
            return list(sequences)
        layers = self._layers[start:stop]
        return self._transformer.in_batches(
            lambda hidden, mask: self._architecture.run(layers, hidden, mask), sequences
        )

    def normalized(self, hidden: Tensor) -> Tensor:
        """Prepares a layer's states for the layers that a task adds."""
        return self._architecture.normalized(hidden)

    def _run_frozen(self, inputs: Tensor, mask: Tensor | None) -> Tensor:
        ids, type_ids = inputs.unbind(-1)
        embeddings, *projections = self._architecture.input_modules()
        hidden = embeddings(input_ids=ids, **self._transformer.type_arguments(type_ids))
        for projection in projections:
            hidden = projection(hidden)
        return self._architecture.run(self._layers[: self.frozen_layers], hidden, mask)
