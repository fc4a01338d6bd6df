"""Where a command's result goes."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import STANDARD_INPUT

Result = TypeVar("Result")


@contextmanager
def writing(path: Path | None, inputs: Iterable[Path]) -> Iterator[TextIO]:
    """Yields a UTF-8 stream to standard output, or to a file that is written atomically."""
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


def protect_documents(output: Path | None, inputs: Iterable[Path]) -> None:
    """Refuses an output that would replace a document in an input folder, or on standard input."""
    from cgli_allennlp.documents.folders import is_own_output, is_read_from, is_same_file

    if output is None or not output.is_file():
        return
    for source in inputs:
        is_piped = source == STANDARD_INPUT and is_same_file(output, sys.stdin)
        is_listed = source.is_dir() and is_read_from(source, output) and output.stat().st_size
        if is_piped or (is_listed and not is_own_output(output)):
            raise InputError(f"{output}: this would replace an input. Choose another --output.")


def unless_all_fail(results: Iterable[Result], output: Path | None) -> Iterator[Result]:
    """Yields the results. If all are failures, it raises before `writing` can replace an old output."""
    from cgli_allennlp.documents.document import Failure

    has_succeeded = False
    for result in results:
        has_succeeded |= not isinstance(result, Failure)
        yield result
    if not has_succeeded and output is not None and output.is_file() and not output.is_relative_to("/dev"):
        raise InputError(f"no document could be analysed, so {output} is left as it was.")
