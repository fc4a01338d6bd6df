"""Keeps a file's procedures apart, and numbers the steps of each as the writer did."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from cgli_allennlp.documents.document import Source
from cgli_allennlp.text.numbering import Numbering


def section_slices(sources: Sequence[Source]) -> Iterator[slice]:
    """Yields the sentences of each section."""
    for _, run in groupby(range(len(sources)), lambda index: sources[index].section):
        indices = list(run)
        yield slice(indices[0], indices[-1] + 1)


def writers_numbering(sources: Sequence[Source]) -> Numbering:
    """Counts sentences only in a section with no labels, where the count cannot be taken for a label."""
    numbers: list[str] = []
    for section in section_slices(sources):
        labels = [source.label or "" for source in sources[section]]
        numbers += labels if any(labels) else map(str, range(1, len(labels) + 1))
    return Numbering(tuple(numbers), tuple(source.line for source in sources))
