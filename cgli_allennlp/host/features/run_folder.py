"""Patches that leave a run's folder fit for `--recover`, however early the run is killed."""

import logging
import shutil
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.atomic import PARTIAL_FILES, copy_files, replacing

logger = logging.getLogger(__name__)

# It is written last, so a vocabulary that has it is complete.
_VOCABULARY_INDEX = "non_padded_namespaces.txt"


@patch("allennlp.common.params")
def atomic_config(module: Any) -> Iterator[None]:
    """Fault: a killed run can leave half a config.json, and then cannot be recovered."""
    yield
    module.Params.to_file = _atomic_writes(module.Params.to_file, "params_file")


@patch("allennlp.common.util")
def atomic_metrics(module: Any) -> Iterator[None]:
    """Fault: a killed run can leave half a file of metrics."""
    yield
    module.dump_metrics = _atomic_writes(module.dump_metrics, "file_path")


@patch("allennlp.data.vocabulary")
def atomic_vocabulary(module: Any) -> Iterator[None]:
    """Fault: a killed run can leave half a vocabulary, which is then read as a whole one."""
    yield
    save_to_files = module.Vocabulary.save_to_files

    @wraps(save_to_files)
    def save_whole_files(self: Any, directory: str) -> None:
        with TemporaryDirectory() as temporary:
            save_to_files(self, temporary)
            Path(directory).mkdir(parents=True, exist_ok=True)
            # Readers take this lock too, and a read-only folder without its file does not load.
            with module.FileLock(Path(directory, ".lock")):
                copy_files(Path(temporary), Path(directory), last=_VOCABULARY_INDEX)

    module.Vocabulary.save_to_files = save_whole_files


@patch("allennlp.training.util")
def early_recovery(module: Any) -> Iterator[None]:
    """Fault: `--recover` refuses a run that was killed before it had its config or its vocabulary."""
    yield
    create = module.create_serialization_dir

    @wraps(create)
    def create_or_repair(params: Any, serialization_dir: Any, recover: bool, force: bool) -> None:
        if not recover or force:
            create(params, serialization_dir, recover, force)
            return
        folder = Path(serialization_dir)
        has_started = bool(set(folder.glob("*")) - set(folder.glob(PARTIAL_FILES)))
        if has_started:
            # This refuses a folder that is not this run's, so it comes before anything is removed.
            create(params, serialization_dir, recover, force)
        else:
            logger.warning("%s has nothing to recover, so training starts from the beginning.", folder)
            params.to_file(folder / "config.json")
        for partial in list(folder.rglob(PARTIAL_FILES)):
            partial.unlink()
        if params.get("distributed", None) and not (folder / "vocabulary" / _VOCABULARY_INDEX).exists():
            shutil.rmtree(folder / "vocabulary", ignore_errors=True)
            module.make_vocab_from_params(params.duplicate(), serialization_dir)

    module.create_serialization_dir = create_or_repair


def _atomic_writes(write: Callable[..., None], path_parameter: str) -> Callable[..., None]:
    @wraps(write)
    def write_whole(*args: Any, **kwargs: Any) -> None:
        arguments = signature(write).bind(*args, **kwargs).arguments
        if not arguments[path_parameter]:
            write(**arguments)
            return
        with replacing(Path(arguments[path_parameter])) as partial:
            write(**arguments | {path_parameter: partial})

    return write_whole
