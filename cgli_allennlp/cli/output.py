"""Where a command's result goes."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from cgli_allennlp.io.atomic import is_replaced, replacing
from cgli_allennlp.io.errors import InputError

Result = TypeVar("Result")


@contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """Yields a UTF-8 stream to standard output, or to a file that is written atomically."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        return
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def unless_all_fail(results: Iterable[Result], output: Path | None) -> Iterator[Result]:
    """Yields the results. If all are failures, it raises before `writing` can replace an old output."""
    from cgli_allennlp.documents.document import Failure

    has_succeeded = False
    for result in results:
        has_succeeded |= not isinstance(result, Failure)
        yield result
    if not has_succeeded and output is not None and is_replaced(output):
        raise InputError(f"no document could be analysed, so {output} is left as it was.")
