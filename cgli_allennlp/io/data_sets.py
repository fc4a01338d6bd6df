"""Brings data sets from their pinned sources, or from a copy, and checks them."""

import hashlib
import logging
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class DataFile:
    """Names one file of a data set, with its pinned source and its checksums."""

    # Its path under the data folder.
    name: str
    # repository/commit/path
    source: str
    sha256: str | None
    # A copy may lack it.
    is_optional: bool = False
    # What `git hash-object` prints for it.
    git_blob: str | None = None


def catalogue() -> dict[str, list[DataFile]]:
    """Returns the files of each data set, by the set's name."""
    listed: dict[str, Any] = {}
    for name in ("data_sets.toml", "data_sets.flow.toml"):
        listed |= tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return {
        data_set: [
            DataFile(
                f"{data_set}/{name}",
                f"{source['repository']}/{source['commit']}/{file['path']}",
                file.get("sha256"),
                file.get("optional", False),
                file.get("git_blob"),
            )
            for source in sources
            for name, file in source["files"].items()
        ]
        for data_set, sources in listed.items()
    }


def fetch(file: DataFile, folder: Path, server: str, copy: Path | None = None) -> None:
    """Puts the file under `folder`, unless it is there already. A file that differs is never replaced."""
    target = folder / file.name
    if copy and file.is_optional and not target.exists() and not _find_copy(copy, file):
        logger.warning("%s has no %s. Run this without --from to download it.", copy, file.name)
        return
    if file.sha256 is None and file.git_blob is None:
        logger.warning(
            "No checksum is known for %s, so only its source is pinned: %s", file.name, file.source
        )
    if target.exists():
        _check(target, file, f"{target} has been changed. Move it away and run this again.")
        return
    with replacing(target) as partial:
        if copy is None:
            origin = f"{server.rstrip('/')}/{file.source}"
            _download(origin, partial)
        elif found := _find_copy(copy, file):
            origin = str(found)
            shutil.copyfile(origin, partial)
        else:
            raise InputError(
                f"{copy} has no {file.name}. Name a full copy, or leave out --from to download it."
            )
        _check(partial, file, f"{origin} is not the pinned file. Try again, or use another copy.")


def _find_copy(copy: Path, file: DataFile) -> Path | None:
    # The copy may be a whole data folder, or this data set's own.
    return next(filter(Path.is_file, (copy / file.name, copy / file.name.partition("/")[2])), None)


def _download(url: str, path: Path) -> None:
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as output:
            response.raise_for_status()
            output.writelines(response.iter_content(_CHUNK_BYTES))
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise InputError(
            f"{url} could not be downloaded ({cause}). Check your connection, or import a copy with --from."
        ) from None


def _check(path: Path, file: DataFile, advice: str) -> None:
    blob_header = b"blob %d\0" % path.stat().st_size
    for kind, expected, hasher in (
        ("SHA-256", file.sha256, hashlib.sha256),
        ("git blob id", file.git_blob, lambda: hashlib.sha1(blob_header, usedforsecurity=False)),
    ):
        if expected is not None:
            with path.open("rb") as content:
                digest = hashlib.file_digest(content, hasher).hexdigest()
            if digest != expected:
                raise InputError(f"{advice} Its {kind} is {digest}, and should be {expected}.")
