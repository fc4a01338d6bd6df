"""What a model of entailment knows of things: that cheddar is cheese, and that it is not mozzarella."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from more_itertools import chunked
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from cgli_allennlp.modules.base_models import BaseModel
from cgli_allennlp.modules.checkpoint_errors import explained_failures
from cgli_allennlp.modules.checkpoints import from_pretrained, load_config, quiet_loading
from cgli_allennlp.modules.encoders.architectures import Deberta
from cgli_allennlp.modules.pretrained_network import Pretrained

# The bundled models adapt this one, so it costs no further download.
BASE = BaseModel("cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7")
NOUN_WEIGHTS = Path(__file__).parents[1] / "pretrained" / "supplies" / "weights.json"

_EMBEDDINGS = "embeddings.word_embeddings.weight"
_CENTRE_STRIDE = 500
_BATCH_SIZE = 32
_MOST_PIECES = 128
_MOST_REMEMBERED = 50_000

Pair = tuple[str, str]


class WordKnowledge:
    """Loads its model at the first question, and shares what it can with the `loaded` bundles."""

    def __init__(self, loaded: Sequence[Pretrained] = (), cuda_device: int = -1) -> None:
        self._loaded = loaded
        # An editor asks the same after every edit.
        self._answers: dict[Pair, float] = {}
        self._device = torch.device("cpu" if cuda_device < 0 else f"cuda:{cuda_device}")

    @torch.no_grad()
    def entailment(self, pairs: Iterable[Pair]) -> dict[Pair, float]:
        """Returns, for each two sentences, the probability that the second follows from the first."""
        wanted = set(pairs)
        if len(self._answers) > _MOST_REMEMBERED:
            self._answers.clear()
        for batch in chunked(
            sorted(wanted - self._answers.keys(), key=lambda pair: (len(str(pair)), pair)), _BATCH_SIZE
        ):
            pieces = self._tokenizer(
                *map(list, zip(*batch, strict=True)),
                padding=True,
                truncation=True,
                max_length=_MOST_PIECES,
                split_special_tokens=True,
                return_tensors="pt",
            )
            classes = self._classes(pieces.to(self._device))
            entailed = classes[:, self._network.config.label2id["entailment"]]
            self._answers |= zip(batch, entailed.tolist(), strict=True)
        return {pair: self._answers[pair] for pair in wanted}

    def measured(self, noun: str) -> float:
        """Returns the probability that people give this thing by weight or volume, and never count it."""
        return self._probability("measured", noun)

    def supply(self, noun: str) -> float:
        """Returns the probability that this is something that a cook brings in, and does not make."""
        return self._probability("supply", noun)

    def tool(self, noun: str) -> float:
        return self._probability("tool", noun)

    def likeness(self, first: str, second: str) -> float:
        """Returns the cosine of two words' embeddings, less what all words have in common."""
        centre = self._embeddings[::_CENTRE_STRIDE].mean(0).cpu()
        return float(torch.cosine_similarity(self._mean(first) - centre, self._mean(second) - centre, dim=0))

    def vector(self, word: str) -> torch.Tensor:
        return torch.nn.functional.normalize(self._mean(word), dim=0)

    def _classes(self, pieces: Any) -> torch.Tensor:
        """Gives what the network itself would, which is far slower on short sentences."""
        network, body = self._network, Deberta(self._network.base_model)
        hidden = body.network.embeddings(pieces.input_ids, mask=pieces.attention_mask)
        hidden = body.run(body.layers, hidden, pieces.attention_mask.bool())
        return network.classifier(network.pooler(hidden)).softmax(-1)

    def _mean(self, word: str) -> torch.Tensor:
        ids = self._tokenizer(word, add_special_tokens=False, split_special_tokens=True)["input_ids"] or [0]
        return self._embeddings[ids].mean(0).cpu()

    @property
    def _embeddings(self) -> torch.Tensor:
        """A loaded bundle has the same ones, which saves loading the whole model for them."""
        shared = (one.unchanged_weights(BASE).get(_EMBEDDINGS) for one in self._loaded)
        table = next((one for one in shared if one is not None), None)
        return (self._network.get_input_embeddings().weight if table is None else table).detach()

    def _probability(self, name: str, noun: str) -> float:
        fitted = self._noun_weights[name]
        return round(
            float(torch.sigmoid(self.vector(noun) @ torch.tensor(fitted["weights"]) + fitted["bias"])), 3
        )

    @cached_property
    def _noun_weights(self) -> Any:
        return json.loads(NOUN_WEIGHTS.read_text(encoding="utf-8"))

    @cached_property
    def _tokenizer(self) -> Any:
        if relative := next((one for one in self._loaded if one.origin == BASE), None):
            return relative.tokenizer
        with explained_failures(*BASE, bundled=True):
            return AutoTokenizer.from_pretrained(BASE.name, revision=BASE.commit, trust_remote_code=False)

    @cached_property
    def _network(self) -> Any:
        with explained_failures(*BASE, bundled=True), quiet_loading():
            network = from_pretrained(
                AutoModelForSequenceClassification, *BASE, load_config(*BASE, bundled=True)
            )
        own = dict(network.base_model.named_parameters())
        for bundle in self._loaded:
            for key, weight in bundle.unchanged_weights(BASE).items():
                if key in own:
                    own[key].data = weight.data
        return network.to(self._device).eval()
