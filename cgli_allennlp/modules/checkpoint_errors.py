"""Turns the many ways in which loading a pretrained model fails into one message with its fix."""

import errno
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_tb

from allennlp.common.checks import ConfigurationError
from huggingface_hub import constants, errors, try_to_load_from_cache
from safetensors import SafetensorError

from cgli_allennlp.io.errors import InputError

_SETTING = "its name in the config, such as model.transformer.name"
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)
_DAMAGED = (SafetensorError, json.JSONDecodeError, pickle.UnpicklingError, EOFError)
_UNKNOWN = (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError)


class CheckpointError(ConfigurationError, InputError):
    """A pretrained model could not be loaded. The toolkit and our commands each know it as their own."""


@contextmanager
def explained_failures(name: str, revision: str | None, bundled: bool = False) -> Iterator[None]:
    """Raises `CheckpointError` in place of a failure to download or read a pretrained model.

    # Parameters

    name : The model's name on the hub, or its folder.
    revision : Its commit on the hub, if one is pinned.
    bundled : Whether it is the base of a bundled model, so that the user cannot choose another.
    """
    try:
        yield
    except Exception as error:
        if not (problem := _problem(error, name, revision, bundled)):
            raise
        subject = f'the transformer "{name}" could not be loaded'
        if bundled:
            subject = f'this bundled model needs its base model, "{name}"'
        raise CheckpointError(f"{subject}: {problem}") from error


def _problem(error: BaseException, name: str, revision: str | None, bundled: bool) -> str | None:
    """Returns the cause and the fix, or None for an error that has nothing to do with the files."""
    causes, is_local = list(_causes(error)), Path(name).is_dir()
    detail = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    pinned = f" --revision {revision}" if revision else ""
    # torch has no error class for a cut-off pytorch_model.bin.
    if any(isinstance(one, _DAMAGED) or "PytorchStreamReader" in str(one) for one in causes):
        if is_local:
            return f"one of its files is damaged ({detail}). Copy or save the folder again."
        command = " ".join(["hf download", name, *_cached_files(name, revision)])
        return f"its copy in the cache is damaged. Run `{command}{pinned} --force-download`."
    if not is_local and (cause := next(filter(_is_unwritable, causes), None)):
        return f"the cache {constants.HF_HUB_CACHE} cannot hold it ({cause}). Mend that, or set HF_HOME."
    if any(isinstance(one, errors.GatedRepoError) for one in causes):
        return "it is gated. Ask for access on its page on the hub, and run `hf auth login`."
    is_unknown = any(isinstance(one, _UNKNOWN) for one in causes)
    if not is_local and not is_unknown and (isinstance(error, OSError) or _is_from_hub_client(error)):
        return (
            "it is not in the cache, and its download failed or broke off. "
            f"Check your connection{'' if bundled else ' and ' + _SETTING}, and try again. "
            f"With no network, copy the cache from where `hf download {name}{pinned}` ran."
        )
    if not isinstance(error, OSError | ValueError):
        return None
    if bundled and not is_local:
        return f"{detail}. Copy the cache from where `hf download {name}{pinned}` ran."
    return f"{detail}. Check {_SETTING}, which may also be a folder."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_unwritable(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _UNWRITABLE


def _is_from_hub_client(error: BaseException) -> bool:
    """The client's transports, httpx and Xet, have errors with no common base."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    return any(module.startswith("huggingface_hub.file_download") for module in modules)


def _cached_files(name: str, revision: str | None) -> list[str]:
    """With no files named, `hf download` would fetch the weights in every format."""
    config = try_to_load_from_cache(name, "config.json", revision=revision)
    files = Path(config).parent.iterdir() if isinstance(config, str) else ()
    return sorted(file.name for file in files if file.is_file())
