"""Refuses, before any work, an output that cannot be written or that would replace a file being read."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cgli_allennlp.io.atomic import check_writable
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.text_files import STANDARD_INPUT

_CLAIRE_PART = re.compile(r"_(?:data|labels|scores)(?=\.\w+$)")
_PARTS_OF_A_RUN = ("config.json", "meta.json", "model.tar.gz", "*.th", "vocabulary/**/*", "transformer/**/*")


def guard_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises an `InputError` unless each output can be written with no loss of an input or another output."""
    outputs, places = list(outputs), set[Path]()
    for output in outputs:
        check_writable(output)
        file, selection = split_selection(output)
        if selection and Path(file).is_file():
            raise InputError(f"{output}: a part of a file cannot be written. Choose another output.")
        if output.resolve() in places and (output.is_file() or not output.exists()):
            raise InputError(f"{output}: two outputs would go to this file. Give each its own.")
        places.add(output.resolve())
    protect_inputs(outputs, inputs)


def protect_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Goes through the `inputs` only if an output exists, since listing them may be slow."""
    existing = {identity(output): output for output in outputs if output.is_file()}
    for source in inputs if existing else ():
        if output := existing.get(identity(source)):
            name = "standard input" if source == STANDARD_INPUT else source
            raise InputError(f"{output}: this would replace an input ({name}). Choose another output.")


def identity(path: Path) -> tuple[int, int] | None:
    """Returns what a file shares with every link to it, or None if there is no such file."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else path.stat()
        return status.st_dev, status.st_ino
    return None


def files_under(path: Path) -> Iterator[Path]:
    """Yields a folder's files, through links too, or else the path itself."""
    if not path.is_dir():
        yield path
    seen = set()
    for parent, folders, names in os.walk(path, followlinks=True):
        if (folder := identity(Path(parent))) in seen:
            folders.clear()
        else:
            seen.add(folder)
            yield from (Path(parent, name) for name in names)


def data_files(path: Path) -> Iterator[Path]:
    """Yields the files behind a path to predictions or labels, which may end in a `#selection`."""
    file = Path(split_selection(path)[0])
    yield from files_under(file)
    # ProPara's leaderboard and CLAIRE keep the text and the labels in files side by side.
    if file.suffix == ".tsv":
        yield file.with_name("sentences.tsv")
    if _CLAIRE_PART.search(file.name):
        for part in ("_data", "_labels", "_scores"):
            yield file.with_name(_CLAIRE_PART.sub(part, file.name))


def model_files(path: Path) -> Iterator[Path]:
    """Yields an archive, or the model's files in a run's folder, which is also a usual place for outputs."""
    yield path
    for pattern in _PARTS_OF_A_RUN:
        yield from path.glob(pattern)
