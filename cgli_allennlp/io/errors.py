"""The error that users see when their input is wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Its message gives the place, the cause and the fix."""


# What a reader does about one bad line. If this returns, the reader goes on to the next.
OnError = Callable[[InputError], None]


def stop(error: InputError) -> None:
    raise error from None


@contextmanager
def located(source: Path | str, line: int | None = None) -> Iterator[None]:
    """Put the file and line, or an input's id, in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        place = source if line is None else f"{source}, line {line}"
        raise InputError(f"{place}: {error}") from None
