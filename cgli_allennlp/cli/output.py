"""Where a command's result goes."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError


@contextmanager
def writing(path: Path | None, inputs: Iterable[Path]) -> Iterator[TextIO]:
    """UTF-8, to standard output, or to a file that is written whole or not at all."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        return
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Give --output a file's name.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: this would replace an input. Choose another --output.")
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file
