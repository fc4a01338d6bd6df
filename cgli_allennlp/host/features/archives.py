"""Patches that make our archives self-contained, whole, versioned and safe to open."""

import gzip
import json
import pickle
import shutil
import tarfile
import tempfile
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from inspect import signature
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.features.trust import distrust
from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_our_config
from cgli_allennlp.host.stubs import patched_attribute
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.io.text_files import read_text

ARCHIVED_FOLDER = "transformer"
# An archive without this file is version 1.
VERSION_FILE = f"{ARCHIVED_FOLDER}/format.json"
ARCHIVE_VERSION = 1

_QUOTED_CHARACTERS = 400

_checks_every_archive = ContextVar("checks_every_archive", default=False)


@patch("allennlp.models.archival")
def self_contained_archives(module: Any) -> Iterator[None]:
    """Ours: an archive gets its tokenizer, its encoder's config and a version, and is written atomically."""
    yield
    archive_model = module.archive_model
    # Weights hardly compress, and the default level spends minutes on each gigabyte.
    quick_tarfile = SimpleNamespace(open=lambda path, mode: tarfile.open(path, mode, compresslevel=1))  # noqa: SIM115

    @wraps(archive_model)
    def archive_with_transformer(
        serialization_dir: Any,
        weights: str = module._DEFAULT_WEIGHTS,
        archive_path: Any = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        folder = Path(serialization_dir)
        if not ((folder / ARCHIVED_FOLDER).is_dir() and is_our_config(archived_config(folder) or {})):
            return str(archive_model(serialization_dir, weights, archive_path, include_in_archive))
        write_version(folder)
        included = list(dict.fromkeys([*(include_in_archive or []), ARCHIVED_FOLDER]))
        target = Path(archive_path or serialization_dir)
        target = target / "model.tar.gz" if target.is_dir() else target
        with replacing(target) as partial, patched_attribute(module, "tarfile", quick_tarfile):
            archive_model(serialization_dir, weights, partial, included)
        return str(target)

    module.archive_model = archive_with_transformer


@patch("allennlp.models.archival")
def contained_extraction(module: Any) -> Iterator[None]:
    """Fault: an archive's members are unpacked wherever their names point, even outside its folder."""
    yield

    def open_filtered(path: Any, mode: Any) -> tarfile.TarFile:
        archive: tarfile.TarFile = tarfile.open(path, mode)  # noqa: SIM115
        # Python has this from 3.11.4 on.
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        return archive

    module.tarfile = SimpleNamespace(open=open_filtered)


@patch("allennlp.models.archival")
def safe_archives(module: Any) -> Iterator[None]:
    """Ours: an archive of ours, or any that `cgli` opens, runs no code, and its damage is explained.

    AllenNLP imports whatever the config names, runs it as Jsonnet, and meets damage with a traceback.
    """
    yield
    load_archive = module.load_archive

    @wraps(load_archive)
    def load_checked(archive_file: Any, *args: Any, **kwargs: Any) -> Any:
        if "://" not in str(archive_file) and not Path(archive_file).expanduser().exists():
            # AllenNLP's own error is part of its interface.
            return load_archive(archive_file, *args, **kwargs)
        local = Path(module.cached_path(archive_file))
        if is_foreign(local) and not _checks_every_archive.get():
            return load_archive(archive_file, *args, **kwargs)
        with located(archive_file), extracted_archive(local) as folder, every_archive_checked():
            checked_config(Path(folder), archive_file)
            if not Path(folder, "vocabulary/non_padded_namespaces.txt").is_file():
                raise _damaged("it has no vocabulary")
            given = signature(load_archive).bind(folder, *args, **kwargs).arguments
            if not given.get("weights_file") and not Path(module.get_weights_path(folder)).is_file():
                raise _damaged("it has no weights.th")
            with _explained_damage(archive_file):
                return load_archive(folder, *args, **kwargs)

    module.load_archive = load_checked


@contextmanager
def every_archive_checked() -> Iterator[None]:
    """Inside, an archive cannot escape the checks by posing as another package's."""
    token = _checks_every_archive.set(True)
    try:
        yield
    finally:
        _checks_every_archive.reset(token)


def is_foreign(archive: Path) -> bool:
    """Says whether an archive is plainly another package's. One that cannot be told may be ours."""
    config = archived_config(archive) or {}
    return bool(config.get("model") and config.get("dataset_reader")) and not is_our_config(config)


def archived_config(path: Path) -> JsonObject | None:
    """Reads the config of an archive or a run's folder, if it has one, without unpacking the weights."""
    config = None
    with suppress(OSError, EOFError, ValueError, RecursionError, tarfile.TarError):
        if path.is_dir():
            config = json.loads((path / "config.json").read_bytes())
        else:
            with tarfile.open(path, "r|gz") as archive:
                found = next(
                    (one for one in archive if one.isfile() and Path(one.name).parts == ("config.json",)),
                    None,
                )
                if found and (file := archive.extractfile(found)):
                    config = json.load(file)
    return config if isinstance(config, dict) else None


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
