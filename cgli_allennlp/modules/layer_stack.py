"""A BERT-style transformer, run a few layers at a time, with a frozen bottom and an adapted top."""

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.transformer import Pair, Transformer

# About 1.2 GB at a width of 768, and five times ProPara with its silver data.
_MAX_CACHED_PIECES = 400_000


class LayerStack:
    """Not a module: the weights stay the transformer's."""

    def __init__(self, transformer: Transformer, layers: int | None, frozen_layers: int) -> None:
        if transformer.network.config.model_type not in ("bert", "roberta", "xlm-roberta", "camembert"):
            raise ConfigurationError("This encoder needs a BERT or RoBERTa model. Choose one of those.")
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

    def frozen_output(self, pair: Pair, remember: bool) -> Tensor:
        """Shape: (1, length, hidden). It never changes, so training computes it once for each text."""
        key, device = tuple(pair.ids), self._transformer.device
        if key in self._cache:
            return self._cache[key].to(device)
        embeddings, *layers = self._frozen.eval()
        types = self._transformer.type_arguments(torch.tensor([pair.type_ids], device=device))
        hidden = embeddings(input_ids=torch.tensor([pair.ids], device=device), **types)
        for layer in layers:
            hidden = layer(hidden)
        if remember and self._cached_pieces + len(key) <= _MAX_CACHED_PIECES:
            self._cache[key] = hidden.cpu()
            self._cached_pieces += len(key)
        return hidden

    def run(self, hidden: Tensor, start: int, stop: int) -> Tensor:
        for layer in self._transformer.network.encoder.layer[start:stop]:
            hidden = layer(hidden)
        return hidden
