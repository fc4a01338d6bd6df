"""Keeps what came of checking each file, under a key that covers all that could change it."""

import json
import logging
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import diskcache
from platformdirs import user_cache_path

import cgli_allennlp
from cgli_allennlp.checks.outcomes import Checked, Skipped
from cgli_allennlp.checks.targets import Target
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.overwriting import model_files
from cgli_allennlp.io.shapes import Shape, Strings, parse

_MOST_BYTES = 100_000_000
_WAIT_SECONDS = 2


class Entry(Shape):
    checked: tuple[Checked, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    # What was logged meanwhile.
    warnings: Strings = ()


class _DataOnly(diskcache.Disk):
    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        """We store only text in the database. Anything else would be unpickled, or name a file to open."""
        return value if mode == diskcache.core.MODE_RAW else None


class Cache:
    """A cache that is damaged or cannot be written acts as an empty one."""

    def __init__(self, kind: str, archives: Iterable[Path | None]) -> None:
        self._folder = Path(os.environ.get("CGLI_CACHE") or user_cache_path("cgli-allennlp")) / "checks"
        self._store: diskcache.Cache | None = None
        self._setting = [
            kind,
            *(_digest(model_files(one)) if one else None for one in archives),
            *_installation(),
        ]

    def key(self, target: Target, data: bytes) -> str:
        choice = vars(target.selection)
        parts = [self._setting, target.file, target.needs_steps, choice, sha256(data).hexdigest()]
        return sha256(json.dumps(parts, default=sorted, sort_keys=True).encode()).hexdigest()

    def get(self, key: str) -> Entry | None:
        with self._unless_broken(), suppress(InputError):
            digest, _, text = str(self._opened().get(key)).partition(" ")
            if digest == _seal(key, text):
                return parse(Entry, json.loads(text))
        return None

    def put(self, key: str, entry: Entry) -> None:
        with self._unless_broken():
            text = json.dumps(entry.model_dump(mode="json"))
            self._opened().set(key, f"{_seal(key, text)} {text}")

    def _opened(self) -> diskcache.Cache:
        if self._store is None:
            # It holds users' text.
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._store = diskcache.Cache(
                self._folder, _WAIT_SECONDS, _DataOnly, size_limit=_MOST_BYTES, disk_min_file_size=_MOST_BYTES
            )
        return self._store

    @contextmanager
    def _unless_broken(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error, diskcache.Timeout) as error:
            logging.getLogger(__name__).debug("The cache is passed over: %s", error)
            # Its subclasses are for a lock or a full disk. This one is for a damaged file, so start afresh.
            if type(error) is sqlite3.DatabaseError:
                self._store = None
                with suppress(OSError):
                    for file in self._folder.glob(f"{diskcache.core.DBNAME}*"):
                        file.unlink()


def _seal(key: str, text: str) -> str:
    """SQLite does not notice damage inside a value."""
    return sha256(f"{key}{text}".encode(errors="replace")).hexdigest()


def _installation() -> list[object]:
    """Describes our own code and models, the versions of the libraries, and the device."""
    own = (one for one in Path(cgli_allennlp.__file__).parent.rglob("*") if "__pycache__" not in one.parts)
    folders = (Path(one) for one in sys.path if one)
    libraries = sorted(one.name for folder in folders for one in folder.glob("*.dist-info"))
    return [_digest(own), libraries, sys.version, os.environ.get("CGLI_DEVICE")]


def _digest(paths: Iterable[Path]) -> str:
    whole = sha256()
    for path in sorted(filter(Path.is_file, paths)):
        with path.open("rb") as file:
            whole.update(os.fsencode(path.name) + file_digest(file, "sha256").digest())
    return whole.hexdigest()
