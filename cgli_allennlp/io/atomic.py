"""Writes a file atomically."""

import errno
import os
import shutil
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cgli_allennlp.io.errors import InputError

PARTIAL_FILES = ".*.partial"
# Windows has no SIGHUP.
_STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGHUP", "SIGTERM")]
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write to, which atomically replaces `path` if the block succeeds."""
    check_writable(path)
    if _is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with _exit_on_stop_signals():
        try:
            yield partial
            # A full disk may only show itself here, and a power cut must not leave an empty file.
            with partial.open("ab") as written:
                os.fsync(written.fileno())
            # A private file must stay private.
            with suppress(OSError):
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuses what a shell could not write to. A rename alone would replace even a read-only file."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    else:
        if stat.S_ISDIR(mode):
            raise InputError(f"{path}: this is a folder. Name a file to write.")
        # The superuser has access to any file, so its mode is asked too.
        if not os.access(path, os.W_OK) or (stat.S_ISREG(mode) and not mode & _WRITE_BITS):
            raise InputError(f"{path}: this file is read-only. Choose another output, or make it writable.")
    if not _is_stream(path):
        folder = next(filter(Path.exists, path.resolve().parents))
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path}: the folder {folder} is read-only. Choose another output.")


def is_replaced(path: Path) -> bool:
    """Says whether writing to `path` would replace a file."""
    return path.is_file() and not _is_stream(path)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must be written to and never replaced."""
    return (
        (path.exists() and not path.is_file())
        or path.absolute().is_relative_to("/dev/fd")
        or path in (Path("/dev/stdout"), Path("/dev/stderr"))
    )


@contextmanager
def _exit_on_stop_signals() -> Iterator[None]:
    """By default a closed terminal or `kill` skips every `finally`, which would leave the partial file."""
    # Only the main thread may set a handler. The program's own handlers stay, and so does `nohup`'s.
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [one for one in _STOP_SIGNALS if is_main and signal.getsignal(one) is signal.SIG_DFL]
    for one in unhandled:
        signal.signal(one, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for one in unhandled:
            signal.signal(one, signal.SIG_DFL)


def copy_files(source: Path, target: Path, last: str) -> None:
    """Copies a folder's files, each atomically. A `target` that has the file `last` has them all."""
    for file in sorted(source.iterdir(), key=lambda file: file.name == last):
        if not file.name.startswith("."):
            with replacing(target / file.name) as partial:
                shutil.copyfile(file, partial)
