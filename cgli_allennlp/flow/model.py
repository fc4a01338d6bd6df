"""The flow model: a transformer with adapters, and heads that build the graph action by action."""

from dataclasses import replace
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from cgli_allennlp.flow.calibration import Calibration
from cgli_allennlp.flow.formats.json_records import to_json
from cgli_allennlp.flow.metrics import FlowScore
from cgli_allennlp.flow.network.canonical import AsWritten, Canonical
from cgli_allennlp.flow.network.decoding import Decoder
from cgli_allennlp.flow.network.encoder import WordEncoder
from cgli_allennlp.flow.network.heads import Heads
from cgli_allennlp.flow.network.loss import losses
from cgli_allennlp.flow.network.thresholds import Thresholds
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.transformer_model import TransformerModel

# A typical procedure has this many actions. Dividing by a constant gives each decision the same weight.
_ACTIONS = 15


@Model.register("flow")
class FlowModel(TransformerModel):
    """Finds what each action of a set of instructions takes, and where its result is.

    # Parameters

    vocab : The toolkit gives this. The model adds nothing to it.
    transformer : The pretrained encoder.
    layers : How many of its layers to keep. By default it keeps all.
    frozen_layers : How many of the lowest layers do not learn. Training computes them once for each text.
    adapter_rank : The rank of the LoRA adapters in the other layers. With 0, their own weights learn.
    window : The most word pieces that the transformer reads at once. Links reach across windows.
    size : The width of the layers above the transformer.
    dropout : The dropout in those layers.
    canonical : Hides capitals, the spelling of fractions and the order of the supplies from the model.
    thresholds : Any of the flow thresholds, by name.
    genre_thresholds : For "recipe", "how_to" or "protocol", the thresholds that differ in that kind of text.
    """

    default_predictor = "flow"

    def __init__(
        self,
        vocab: Vocabulary,
        transformer: Transformer,
        layers: int | None = None,
        frozen_layers: int = 0,
        adapter_rank: int = 16,
        window: int = 384,
        size: int = 192,
        dropout: float = 0.2,
        canonical: bool = False,
        thresholds: dict[str, float] | None = None,
        genre_thresholds: dict[str, dict[str, float]] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, transformer, **kwargs)
        self.encoder = WordEncoder(transformer, layers, frozen_layers, adapter_rank, window, size, dropout)
        self.heads = Heads(transformer.hidden_size, size, dropout)
        self.calibration = Calibration()
        # An archive from an earlier release may have this, which ranked a filler that is now chosen apart.
        thresholds = {name: one for name, one in (thresholds or {}).items() if name != "vague_weight"}
        try:
            own = {Genre(name): changes for name, changes in (genre_thresholds or {}).items()}
            self.thresholds = {genre: Thresholds(**thresholds | own.get(genre, {})) for genre in Genre}
        except (TypeError, ValueError):
            raise ConfigurationError(
                f"model.thresholds takes only {', '.join(vars(Thresholds()))}, "
                f"and model.genre_thresholds has those for any of {', '.join(Genre)}."
            ) from None
        self._spelling = Canonical if canonical else AsWritten
        self._score = FlowScore()

    def forward(self, flow: list[Flow]) -> dict[str, Any]:
        """Returns the "loss" of the labelled procedures in `flow`, and outside training each "prediction"."""
        predictions, labelled = [], [one for one in flow if one.actions is not None]
        total: Tensor | float = self._zero() if labelled else 0.0
        if self.training and len(labelled) < len(flow):
            label = next(one.label for one in flow if one.actions is None)
            raise ConfigurationError(f'Training needs labels, but {label} has no "actions". Add them.')
        texts = [self._spelling(one.instructions) for one in flow]
        for one, text, encoding in zip(flow, texts, self.encoder([text.seen for text in texts]), strict=True):
            # The heads are small, and mix tensors that mixed precision would give different types.
            with torch.autocast(encoding.vectors.device.type, enabled=False):
                encoding = replace(
                    encoding,
                    vectors=encoding.vectors.float(),
                    states=encoding.states.float(),
                    meanings=encoding.meanings.float(),
                )
                if one.actions is not None:
                    total = total + sum(losses(self.heads, encoding, text.as_seen(one)).values()) / _ACTIONS
                if not self.training:
                    with torch.no_grad():
                        uncalibrated = text.as_written(
                            Decoder(self.heads, encoding, self.thresholds).decode(one.id)
                        )
                    predictions.append(self.calibration.applied(uncalibrated))
                    if one.actions is not None or one.key:
                        self._score([(uncalibrated, predictions[-1])], [one])
        output: dict[str, Any] = {"loss": total / len(labelled)} if labelled else {}
        return output if self.training else output | {"prediction": predictions}

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return {"prediction": list(map(to_json, output_dict["prediction"]))}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._score.get_metric(reset)

    def _zero(self) -> Tensor:
        """Distributed training needs every weight's gradient, also from a batch with no gap or list."""
        weights = [weight.flatten()[0] for weight in self.heads.parameters()]
        return 0 * torch.stack(weights).sum()
