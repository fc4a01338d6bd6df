"""Decides which commit of a pretrained model is loaded, and keeps a record of it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from transformers import utils

from cgli_allennlp.modules.checkpoint_errors import explained_failures

# A commit, branch or tag, or one for each of several names.
Revision = str | dict[str, str] | None

_RECORD = "base_model.json"
_WEIGHT_FILES = (
    utils.SAFE_WEIGHTS_NAME,
    utils.SAFE_WEIGHTS_INDEX_NAME,
    utils.WEIGHTS_NAME,
    utils.WEIGHTS_INDEX_NAME,
)


class BaseModel(NamedTuple):
    name: str
    # A local file or folder has none.
    commit: str | None

    def record_in(self, folder: Path) -> None:
        """Writes the name and the commit to a file in `folder`."""
        (folder / _RECORD).write_text(json.dumps(self._asdict()))

    def origin(self) -> "BaseModel":
        """Returns the model that an archive's folder describes. Any other model is its own origin."""
        record = Path(self.name, _RECORD)
        return BaseModel(**json.loads(record.read_text())) if record.is_file() else self


def find_base_model(
    name: str, revision: Revision, load_weights: bool = True, bundled: bool = False
) -> BaseModel:
    """Settles on one commit, so that the config, the weights and the tokenizer all come from it."""
    if Path(name).exists():
        return BaseModel(name, None)
    wanted = revision.get(name) if isinstance(revision, dict) else revision
    with explained_failures(name, wanted, bundled):
        needed = _WEIGHT_FILES if load_weights else (utils.CONFIG_NAME,)
        if not any(isinstance(try_to_load_from_cache(name, file, revision=wanted), str) for file in needed):
            _require_connection(name, wanted)
        # The hub's cache keeps each file in a folder named after its commit.
        return BaseModel(name, Path(utils.cached_file(name, utils.CONFIG_NAME, revision=wanted)).parent.name)


def _require_connection(name: str, revision: str | None) -> None:
    """Asks once, where a download would try a refused connection five times more."""
    # The download explains these better, or gets past them by trying again.
    with suppress(errors.HfHubHTTPError, errors.HFValidationError, httpx.TimeoutException):
        get_hf_file_metadata(hf_hub_url(name, utils.CONFIG_NAME, revision=revision))
