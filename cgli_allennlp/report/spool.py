"""Sections on disk. A page goes through them more than once, and a corpus may not fit in memory."""

import pickle
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from cgli_allennlp.report.views import Section


class _Spool(Sequence[Section]):
    def __init__(self, sections: Iterable[Section], file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q")
        for section in sections:
            self._offsets.append(file.tell())
            pickle.dump(section, file)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: Any) -> Any:
        self._file.seek(self._offsets[index])
        return pickle.load(self._file)


@contextmanager
def spooled(sections: Iterable[Section]) -> Iterator[Sequence[Section]]:
    """Yields the `sections` as a sequence that is kept in a temporary file."""
    with TemporaryFile() as file:
        yield _Spool(sections, file)
