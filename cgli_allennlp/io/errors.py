"""The error that users see when their input is wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Reports bad input. Its message gives the place, the cause and the fix."""


# What a reader does about one bad line. If this returns, the reader goes on to the next.
OnError = Callable[[InputError], None]


def stop(error: InputError) -> None:
    """Raises `error`, which is what a reader does about a bad line by default."""
    raise error from None


@contextmanager
def located(source: Path | str, line: int | None = None) -> Iterator[None]:
    """Puts `source`, a file or an input's name, and `line` in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        place = source if line is None else f"{source}, line {line}"
        raise InputError(f"{place}: {error}") from None
