"""The base of models whose archives carry their tokenizers and network configs."""

import logging
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive
from allennlp.nn import InitializerApplicator

from cgli_allennlp.host.features.archives import ARCHIVED_FOLDER
from cgli_allennlp.host.features.fine_tuning import SOURCE_KEY
from cgli_allennlp.modules.crf.prior_crf import PriorCrf
from cgli_allennlp.modules.pretrained_network import Pretrained

logger = logging.getLogger(__name__)

_MAIN_KEY = "transformer"


class TransformerModel(Model):
    """Gives every task's model these config keys, beside its own.

    # Parameters

    initializer : Sets the weights that it matches, after all others have their first values.
    regularizer : Adds a penalty on the weights that it matches to the training loss.
    pretrained_file : An archive that gives the first weights. Training writes it in place of `from_archive`.
    """

    # The keys of the model's config that name a pretrained network.
    pretrained_keys: tuple[str, ...] = (_MAIN_KEY,)

    def __init__(self, vocab: Vocabulary, transformer: Pretrained | None, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        # A dict, so that torch does not save the weights a second time.
        self.pretrained_parts: dict[str, Pretrained] = {}
        self._has_checked_priors = False
        self.add_pretrained(_MAIN_KEY, transformer)

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "TransformerModel":
        """Builds the model that `params` describe, from its source if it has one, and then initializes it."""
        initializer = InitializerApplicator.from_params(params.pop("initializer", None))
        source = params.pop(SOURCE_KEY, None)
        model: TransformerModel = (
            cls._from_source(source, params, **extras)
            if source
            else super().from_params(params, *args, **extras)
        )
        if initializer:
            initializer(model)
        return model

    def add_pretrained(self, key: str, part: Pretrained | None) -> None:
        """Has archives describe `part`, which the config names under `key`."""
        if part is not None:
            self.pretrained_parts[key] = part
        self._describe_pretrained()

    def crfs(self) -> dict[str, PriorCrf]:
        """Returns each CRF, under the name that `tag_sequences` gives its tags."""
        named = self.named_modules()
        return {path.rpartition(".")[2]: module for path, module in named if isinstance(module, PriorCrf)}

    def crfs_awaiting_prior(self) -> dict[str, PriorCrf]:
        """Returns those of the CRFs that should have a prior, and have none yet."""
        return {}

    def require_priors(self) -> None:
        """Stops a training run in which no callback has given the CRFs their priors."""
        # Once, because reading each CRF's flag waits for a GPU.
        if not self._has_checked_priors and self.crfs_awaiting_prior():
            message = 'The CRF has no prior. Add "count_transitions" to trainer.callbacks.'
            if self.serialization_dir:
                raise ConfigurationError(message)
            # With no run's folder there may be no trainer either, as in the toolkit's `ModelTestCase`.
            logger.warning(message)
        self._has_checked_priors = True

    @classmethod
    def _from_source(cls, source: str, params: Params, **extras: Any) -> "TransformerModel":
        """Does what the toolkit's `from_archive` does, with these settings in place of the source's."""
        overrides: dict[str, Any] = {}
        for key, value in params.as_dict(quiet=True).items():
            if key in cls.pretrained_keys and value:
                # Key by key, so that a bundle stays marked as one.
                overrides |= {f"model.{key}.{inner}": setting for inner, setting in value.items()}
            else:
                overrides[f"model.{key}"] = value
        model: TransformerModel = load_archive(source, overrides=overrides).model
        model.vocab.extend_from_vocab(extras["vocab"])
        model.serialization_dir = extras.get("serialization_dir")
        model.ddp_accelerator = extras.get("ddp_accelerator")
        model._describe_pretrained()
        return model

    def _describe_pretrained(self) -> None:
        # Every process may write this, since each node makes an archive of its own folder.
        if self.serialization_dir:
            # It holds the format version too.
            _folder(self.serialization_dir, _MAIN_KEY).mkdir(parents=True, exist_ok=True)
            for key, part in self.pretrained_parts.items():
                folder = _folder(self.serialization_dir, key)
                if not (folder / "tokenizer.json").exists():
                    part.save_description(folder)

    @classmethod
    def _load(cls, config: Params, serialization_dir: Any, *args: Any, **kwargs: Any) -> Model:
        config = config.duplicate()
        for key in cls.pretrained_keys:
            if config["model"].get(key):
                folder, settings = str(_folder(serialization_dir, key)), config["model"][key].params
                settings["tokenizer_name"] = folder
                # The archive has the tokenizer's files, and must not choose others to read or write.
                for name in list(settings.get("tokenizer_kwargs") or ()):
                    if name.endswith(("_file", "_dir", "folder")):
                        del settings["tokenizer_kwargs"][name]
                if not settings.get("bundled"):
                    # The archive has every weight, so the hub has nothing to add.
                    settings.update(name=folder, revision=None, load_weights=False)
        return super()._load(config, serialization_dir, *args, **kwargs)


def _folder(serialization_dir: Any, key: str) -> Path:
    return Path(serialization_dir, ARCHIVED_FOLDER, "" if key == _MAIN_KEY else key)
