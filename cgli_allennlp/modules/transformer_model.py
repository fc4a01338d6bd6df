"""The base of models whose archives carry their tokenizer and encoder config."""

from pathlib import Path
from typing import Any

import torch.distributed
from allennlp.common import Params
from allennlp.common.util import is_distributed
from allennlp.data import Vocabulary
from allennlp.models import Model

from cgli_allennlp.host.integration import ARCHIVED_FOLDER
from cgli_allennlp.modules.transformer import Transformer


class TransformerModel(Model):
    def __init__(self, vocab: Vocabulary, transformer: Transformer, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        is_primary = not is_distributed() or torch.distributed.get_rank() == 0
        if self.serialization_dir and is_primary:
            folder = Path(self.serialization_dir, ARCHIVED_FOLDER)
            if not (folder / "tokenizer.json").exists():
                transformer.save_description(folder)

    @classmethod
    def _load(cls, config: Params, serialization_dir: Any, *args: Any, **kwargs: Any) -> Model:
        config = config.duplicate()
        folder = str(Path(serialization_dir, ARCHIVED_FOLDER))
        settings = config["model"]["transformer"].params
        settings["tokenizer_name"] = folder
        if not settings.get("bundled"):
            # The archive has every weight, so the hub has nothing to add.
            settings.update(name=folder, revision=None, load_weights=False)
        return super()._load(config, serialization_dir, *args, **kwargs)
