"""Writes a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_FILES = ".*.partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block succeeds."""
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


def copy_files(source: Path, target: Path, last: str) -> None:
    """Copy a folder's files, each one whole. A `target` that has the file `last` has them all."""
    for file in sorted(source.iterdir(), key=lambda file: file.name == last):
        if not file.name.startswith("."):
            with replacing(target / file.name) as partial:
                shutil.copyfile(file, partial)
