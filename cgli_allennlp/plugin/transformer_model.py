"""The base of models whose archives carry their tokenizers and network configs."""

from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

from cgli_allennlp.host.features.archives import ARCHIVED_FOLDER
from cgli_allennlp.modules.pretrained_network import Pretrained

_MAIN_KEY = "transformer"


class TransformerModel(Model):
    # The keys of the model's config that name a pretrained network.
    pretrained_keys: tuple[str, ...] = (_MAIN_KEY,)

    def __init__(self, vocab: Vocabulary, transformer: Pretrained | None, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        # A dict, so that torch does not save the weights a second time.
        self.pretrained_parts: dict[str, Pretrained] = {}
        if self.serialization_dir:
            # It holds the format version too.
            _folder(self.serialization_dir, _MAIN_KEY).mkdir(parents=True, exist_ok=True)
        self.add_pretrained(_MAIN_KEY, transformer)

    def add_pretrained(self, key: str, part: Pretrained | None) -> None:
        if part is None:
            return
        self.pretrained_parts[key] = part
        # Every process may write this, since each node makes an archive of its own folder.
        if self.serialization_dir:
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
                if not settings.get("bundled"):
                    # The archive has every weight, so the hub has nothing to add.
                    settings.update(name=folder, revision=None, load_weights=False)
        return super()._load(config, serialization_dir, *args, **kwargs)


def _folder(serialization_dir: Any, key: str) -> Path:
    return Path(serialization_dir, ARCHIVED_FOLDER, "" if key == _MAIN_KEY else key)
