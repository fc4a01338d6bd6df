"""A Hugging Face network with its tokenizer, which archives describe and bundles leave out."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoTokenizer

from cgli_allennlp.io.atomic import copy_files
from cgli_allennlp.modules.base_models import BaseModel, Revision, find_base_model
from cgli_allennlp.modules.checkpoint_errors import explained_failures
from cgli_allennlp.modules.checkpoints import LOADING, from_pretrained, load_config
from cgli_allennlp.text.spelling import standard


class Pretrained(torch.nn.Module):
    network: Any
    tokenizer: Any
    # The model that gave the first weights.
    origin: BaseModel
    # The name and revision of the model whose weights a bundle leaves out.
    _base: tuple[str, str | None] | None = None

    @property
    def device(self) -> torch.device:
        """Returns the device that the weights are on."""
        return torch.device(self.network.get_input_embeddings().weight.device)

    def base_weights(self, name: str, revision: str | None, load_weights: bool) -> dict[str, torch.Tensor]:
        """Returns the weights of the model with this `name` and `revision`, keyed as in `network`.

        They are random if `load_weights` is false.
        """
        raise NotImplementedError

    def save_description(self, folder: Path) -> None:
        """Writes to `folder` what is needed, besides the weights, to build this again with no hub."""
        with TemporaryDirectory() as temporary:
            self.network.config.save_pretrained(temporary)
            self.tokenizer.save_pretrained(temporary)
            self.origin.record_in(Path(temporary))
            copy_files(Path(temporary), folder, last="tokenizer.json")

    def accept_bundles(self, name: str, revision: str | None) -> None:
        """Takes the weights that a bundle leaves out from the model with this `name` and `revision`.

        Call this before adding any adapter, so that a bundle that lacks one is still refused.
        """
        self._base = name, revision
        self._base_names = {
            id(weight): key for key, weight in self.network.state_dict(keep_vars=True).items()
        }
        self._unchanged: dict[str, torch.Tensor] = {}
        self.register_load_state_dict_pre_hook(Pretrained._keep_pretrained_weights)

    def share_base_with(self, other: "Pretrained") -> None:
        """Drops this bundle's copy of each base weight that the other has too. Train neither afterwards."""
        if self._base and (self._base, type(self), self.device) == (other._base, type(other), other.device):
            for key in self._unchanged.keys() & other._unchanged.keys():
                self._unchanged[key].data = other._unchanged[key].data

    def unchanged_weights(self, base: BaseModel) -> dict[str, torch.Tensor]:
        """Returns the weights that this has taken from `base`, if it is a bundle of that model."""
        return self._unchanged if self._base == base else {}

    def _keep_pretrained_weights(self, state: dict[str, torch.Tensor], prefix: str, *_: object) -> None:
        for name, weight in self.state_dict(prefix=prefix, keep_vars=True).items():
            if id(weight) in self._base_names and name not in state:
                state[name] = self._unchanged[self._base_names[id(weight)]] = weight


class PretrainedNetwork(Pretrained):
    """A network with its pretrained head, such as a language model's."""

    def __init__(
        self,
        auto_class: Any,
        name: str,
        revision: Revision,
        load_weights: bool,
        tokenizer_name: str | None,
        bundled: bool,
    ) -> None:
        super().__init__()
        self._auto_class = auto_class
        base = find_base_model(name, revision, load_weights, bundled)
        self.origin, revision = base.origin(), base.commit
        self.network = self._load(name, revision, load_weights, bundled)
        source, commit = (tokenizer_name, None) if tokenizer_name else (name, revision)
        with explained_failures(source, commit, bundled):
            self.tokenizer = AutoTokenizer.from_pretrained(source, revision=commit, trust_remote_code=False)
        if bundled:
            self.accept_bundles(name, revision)

    def base_weights(self, name: str, revision: str | None, load_weights: bool) -> dict[str, torch.Tensor]:
        return dict(self._load(name, revision, load_weights).state_dict())

    def encode(self, text: str) -> list[int]:
        # "<mask>" in a user's sentence is text.
        return list(
            self.tokenizer(
                standard(text), add_special_tokens=False, split_special_tokens=True, verbose=False
            )["input_ids"]
        )

    def _load(self, name: str, revision: str | None, load_weights: bool, bundled: bool = False) -> Any:
        config = load_config(name, revision, bundled)
        if not load_weights:
            return self._auto_class.from_config(config, **LOADING)
        with explained_failures(name, revision, bundled):
            return from_pretrained(self._auto_class, name, revision, config)
