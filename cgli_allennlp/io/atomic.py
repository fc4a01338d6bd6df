"""Writes a file atomically."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_FILES = ".*.partial"
# Windows has no SIGHUP.
_STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGHUP", "SIGTERM")]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write to, which atomically replaces `path` if the block succeeds."""
    # A pipe or a device, such as /dev/stdout, must be written to and never replaced.
    if (
        (path.exists() and not path.is_file())
        or path.absolute().is_relative_to("/dev/fd")
        or path == Path("/dev/stdout")
    ):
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
