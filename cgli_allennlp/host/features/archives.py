"""Patches that make archives self-contained, whole, versioned and safe to open."""

import gzip
import json
import pickle
import shutil
import tarfile
import tempfile
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.features.trust import distrust
from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.io.text_files import read_text

ARCHIVED_FOLDER = "transformer"
# An archive without this file is version 1.
VERSION_FILE = f"{ARCHIVED_FOLDER}/format.json"
ARCHIVE_VERSION = 1

_QUOTED_CHARACTERS = 400


@patch("allennlp.models.archival")
def self_contained_archives(module: Any) -> Iterator[None]:
    """Archives the tokenizer and encoder config even where a config has no `include_in_archive`."""
    yield
    archive_model = module.archive_model
    # Weights hardly compress, and the default level spends minutes on each gigabyte.
    module.tarfile = SimpleNamespace(open=lambda path, mode: tarfile.open(path, mode, compresslevel=1))  # noqa: SIM115

    @wraps(archive_model)
    def archive_with_transformer(
        serialization_dir: Any,
        weights: str = module._DEFAULT_WEIGHTS,
        archive_path: Any = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        if Path(serialization_dir, ARCHIVED_FOLDER).is_dir():
            write_version(Path(serialization_dir))
        included = list(dict.fromkeys([*(include_in_archive or []), ARCHIVED_FOLDER]))
        target = Path(archive_path or serialization_dir)
        target = target / "model.tar.gz" if target.is_dir() else target
        with replacing(target) as partial:
            archive_model(serialization_dir, weights, partial, included)
        return str(target)

    module.archive_model = archive_with_transformer


@patch("allennlp.models.archival")
def safe_archives(module: Any) -> Iterator[None]:
    """Keeps an archive from running code or writing outside its folder.

    AllenNLP unpacks any path, runs the config as Jsonnet, and meets damage with a traceback.
    """
    yield
    load_archive = module.load_archive

    @wraps(load_archive)
    def load_checked(archive_file: Any, *args: Any, **kwargs: Any) -> Any:
        if "://" not in str(archive_file) and not Path(archive_file).expanduser().exists():
            # AllenNLP's own error is part of its interface.
            return load_archive(archive_file, *args, **kwargs)
        local = Path(module.cached_path(archive_file))
        with located(archive_file), extracted_archive(local) as folder:
            checked_config(Path(folder), archive_file)
            if not Path(folder, "vocabulary/non_padded_namespaces.txt").is_file():
                raise _damaged("it has no vocabulary")
            given = signature(load_archive).bind(folder, *args, **kwargs).arguments
            if not given.get("weights_file") and not Path(module.get_weights_path(folder)).is_file():
                raise _damaged("it has no weights.th")
            with _explained_damage(archive_file):
                return load_archive(folder, *args, **kwargs)

    module.extracted_archive, module.load_archive = extracted_archive, load_checked


def write_version(folder: Path) -> None:
    """Records the archive format's version in `folder`, which is about to be archived."""
    (folder / VERSION_FILE).write_text(json.dumps({"format_version": ARCHIVE_VERSION}))


@contextmanager
def extracted_archive(path: Any, cleanup: bool = True) -> Iterator[str]:
    """Yields the folder that an archive is unpacked into. A run's folder is used as it is."""
    if Path(path).is_dir():
        yield str(path)
        return
    folder, is_whole = tempfile.mkdtemp(), False
    try:
        _extract(path, folder)
        is_whole = True
        yield folder
    finally:
        if cleanup or not is_whole:
            shutil.rmtree(folder, ignore_errors=True)


def _extract(path: Any, folder: str) -> None:
    try:
        with tarfile.open(path, "r:gz") as archive:
            for member in archive:
                _extract_member(archive, member, Path(folder))
            # Only reading to the end checks gzip's checksum.
            while archive.fileobj.read(1 << 20):
                pass
    # A KeyError is a hard link to a file that the archive lacks.
    except (tarfile.TarError, EOFError, KeyError, zlib.error, gzip.BadGzipFile):
        raise InputError("this is not a whole model archive. Copy or download it again.") from None


def _extract_member(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """Makes only folders and plain files, so no link, device, owner or mode comes from the archive.

    tarfile's own extraction filters are missing before Python 3.11.4.
    """
    target = (folder / member.name).resolve()
    is_plain = member.isdir() or member.isfile() or member.islnk()
    if not is_plain or not target.is_relative_to(folder.resolve()):
        raise InputError(f'"{member.name}" in it could write outside its folder. Do not use it.')
    (target if member.isdir() else target.parent).mkdir(parents=True, exist_ok=True)
    # A hard link gives the content of the member that it names, never that of a file on the disk.
    if content := archive.extractfile(member):
        with target.open("wb") as file:
            shutil.copyfileobj(content, file)


def checked_config(folder: Path, archive: object) -> JsonObject:
    """Returns the config of the `archive` that is unpacked in `folder`, if it is whole and safe to build."""
    if (folder / VERSION_FILE).exists():
        version = parse_object(read_text(folder / VERSION_FILE)).get("format_version")
        if version != ARCHIVE_VERSION:
            raise InputError(
                f"this release reads archives of format_version {ARCHIVE_VERSION}, not {version}. Upgrade it."
            )
    if not (folder / "config.json").is_file():
        raise InputError("this is not a model archive: it has no config.json. Name a run's model.tar.gz.")
    with located("its config.json"):
        # The toolkit reads it as Jsonnet, which can import any file. Plain JSON cannot.
        config = parse_object(read_text(folder / "config.json"))
        distrust(config, str(archive))
    for part in ("model", "dataset_reader"):
        if not config.get(part) or not isinstance(config[part], dict | str):
            raise _damaged(f'its config.json has no "{part}"')
    if isinstance(config["model"], dict) and not isinstance(config["model"].get("type"), str):
        raise _damaged('the model in its config.json has no "type"')
    return config


def _damaged(cause: str) -> InputError:
    return InputError(f"this archive is damaged: {cause}. Copy or download it again.")


@contextmanager
def _explained_damage(archive: object) -> Iterator[None]:
    """Leaves alone the errors that are no fault of the archive, such as a lack of memory."""
    from allennlp.common.checks import ConfigurationError

    try:
        yield
    except pickle.UnpicklingError:
        raise InputError(
            "its weights are damaged, or hold more than tensors, which could run code. Train it again."
        ) from None
    except ConfigurationError as error:
        # An InputError gets its place from the caller.
        if not isinstance(error, InputError) and not error.message.startswith(str(archive)):
            error.message = f"{archive}: {error.message}"
        raise
    except Exception as error:
        if isinstance(error, RuntimeError) and "loading state" in str(error):
            cause = textwrap.shorten(str(error), _QUOTED_CHARACTERS, placeholder=" ...")
            raise InputError(
                f"its weights do not fit its model ({cause}). Copy or download it again, or remove any "
                "setting of yours that adds, removes or resizes a weight."
            ) from None
        if _is_from_reading_weights(error):
            raise _damaged("its weights cannot be read") from error
        raise


def _is_from_reading_weights(error: Exception) -> bool:
    """torch has no error class for a file that is empty or cut off."""
    import torch

    functions = (frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__))
    return "read_state_dict" in functions and not isinstance(
        error, torch.OutOfMemoryError | FileNotFoundError
    )
