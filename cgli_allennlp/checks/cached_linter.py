"""Answers from the cache where it can, and starts the toolkit and the models only where it cannot."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING

from cgli_allennlp.checks.cache import Cache, Entry
from cgli_allennlp.checks.outcomes import Checked, Failed, Outcome, Skipped
from cgli_allennlp.checks.targets import Target
from cgli_allennlp.documents.folders import is_same_file
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import STANDARD_INPUT, opened

if TYPE_CHECKING:
    from cgli_allennlp.checks.linter import Linter

logger = logging.getLogger(__name__)

# A larger file is read as it is checked, and is not cached.
_MOST_BYTES = 5_000_000


class CachedLinter:
    def __init__(self, start: Callable[[], "Linter"], store: Cache | None) -> None:
        self._linter, self._store = cache(start), store

    def check(self, target: Target) -> Iterator[Outcome]:
        if not self._store or (data := _content(target)) is None:
            yield from self._linter().check(target)
            return
        key = self._store.key(target, data)
        if entry := self._store.get(key):
            for warning in entry.warnings:
                logger.warning("%s", warning)
            yield from entry.checked
            yield from entry.skipped
            return
        linter, outcomes = self._linter(), []
        with _warnings() as warnings:
            # The very bytes of the key are checked, even if the file changes meanwhile.
            for outcome in linter.check(target, data):
                outcomes.append(outcome)
                yield outcome
        if not any(isinstance(one, Failed) for one in outcomes):
            checked = (
                one if one.findings else one._replace(text="") for one in outcomes if isinstance(one, Checked)
            )
            skipped = (one for one in outcomes if isinstance(one, Skipped))
            messages = (one.getMessage() for one in warnings)
            self._store.put(
                key, Entry(checked=tuple(checked), skipped=tuple(skipped), warnings=tuple(messages))
            )


def _content(target: Target) -> bytes | None:
    """Returns None for a pipe, a large file, and one whose fault the reader should report."""
    with suppress(InputError, OSError):
        if (
            target.path != STANDARD_INPUT
            and target.path.is_file()
            and not is_same_file(target.path, sys.stdout)
        ):
            with opened(target.path) as file:
                data = file.read(_MOST_BYTES + 1)
            return data if len(data) <= _MOST_BYTES else None
    return None


@contextmanager
def _warnings() -> Iterator[list[logging.LogRecord]]:
    handler, ours = BufferingHandler(sys.maxsize), logging.getLogger("cgli_allennlp")
    handler.setLevel(logging.WARNING)
    ours.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        ours.removeHandler(handler)
