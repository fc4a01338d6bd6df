"""Brings data sets from their pinned sources, or from a copy, and checks them."""

import hashlib
import logging
import shutil
import tomllib
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pooch
import requests
from tqdm import tqdm

from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError

logger = logging.getLogger(__name__)

# The flow data is 1,600 small files, whose time goes in waiting for each answer.
_DOWNLOADS_AT_ONCE = 8
# pooch waits a second longer before each.
_RETRIES = 4
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_TIMEOUT_SECONDS = 30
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


class _Arrival(NamedTuple):
    file: DataFile
    path: Path
    # What a message calls the place that it came from.
    origin: str


class _LastingError(Exception):
    """Wraps a failure that asking again would not mend, so that pooch does not retry it."""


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


def fetch(files: Sequence[DataFile], folder: Path, server: str, copy: Path | None = None) -> None:
    """Puts the files under `folder`, unless they are there already. A file that differs is never replaced."""
    if unchecked := [file for file in files if file.sha256 is None and file.git_blob is None]:
        logger.warning(
            "No checksum is known for %s, so only the source is pinned: %s",
            _some(unchecked),
            unchecked[0].source,
        )
    missing = []
    for file in files:
        target = folder / file.name
        if target.exists():
            _check(target, file, f"{target} has been changed. Move it away and run this again.")
        else:
            missing.append(file)
    with closing(_copies(missing, copy) if copy else _downloads(missing, server)) as arrivals:
        for file, path, origin in tqdm(arrivals, "fetching", len(missing), unit=" files"):
            _check(path, file, f"{origin} is not the pinned file. Try again, or use another copy.")
            with replacing(folder / file.name) as partial:
                shutil.copyfile(path, partial)


def _copies(files: Sequence[DataFile], copy: Path) -> Generator[_Arrival, None, None]:
    lacking = []
    for file in files:
        # The copy may be a whole data folder, or this data set's own.
        if found := next(filter(Path.is_file, (copy / file.name, copy / file.name.partition("/")[2])), None):
            yield _Arrival(file, found, str(found))
        elif file.is_optional:
            lacking.append(file)
        else:
            raise InputError(
                f"{copy} has no {file.name}. Name a full copy, or leave out --from to download it."
            )
    if lacking:
        logger.warning("%s has no %s. Run this without --from to download the rest.", copy, _some(lacking))


def _some(files: Sequence[DataFile]) -> str:
    return files[0].name + (f" (and {len(files) - 1} more)" if files[1:] else "")


def _downloads(files: Sequence[DataFile], server: str) -> Generator[_Arrival, None, None]:
    urls = {file.name: f"{server.rstrip('/')}/{file.source}" for file in files}
    pooch.get_logger().setLevel(logging.WARNING)
    # Unlike an executor, this pool does not wait for its threads. So Ctrl-C ends the command at once, and
    # what they were writing goes with the temporary folder.
    with TemporaryDirectory(ignore_cleanup_errors=True) as staging, ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
        # pooch knows no git blob id and sees no copy, so `_check` has the checksums of them all.
        source = pooch.Pooch(staging, "", dict.fromkeys(urls), urls, retry_if_failed=_RETRIES)

        def download(file: DataFile) -> _Arrival:
            # pooch fails if two threads make one folder at once.
            Path(staging, file.name).parent.mkdir(parents=True, exist_ok=True)
            try:
                return _Arrival(file, Path(source.fetch(file.name, downloader=_request)), urls[file.name])
            except (requests.RequestException, _LastingError) as error:
                cause = error.args[0] if isinstance(error, _LastingError) else error
                reason = (
                    type(cause).__name__ if cause.response is None else f"HTTP {cause.response.status_code}"
                )
                raise InputError(
                    f"{urls[file.name]} could not be downloaded ({reason}). "
                    "Check your connection, or import a copy with --from."
                ) from None

        yield from pool.imap_unordered(download, files)


def _request(url: str, path: str, source: pooch.Pooch) -> None:
    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=_CHUNK_BYTES)(url, path, source)
    except requests.RequestException as error:
        is_refused = error.response is not None and error.response.status_code not in _PASSING_STATUSES
        # A malformed address is a ValueError.
        if is_refused or isinstance(error, ValueError):
            raise _LastingError(error) from None
        raise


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
