"""How the rules quote the text, and point at it."""

from collections.abc import Iterable, Iterator

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.documents.document import Kind, Part, Source


def quoted(texts: Iterable[str]) -> str:
    """Sorts them, so that the list's order does not change a message."""
    *most, last = (f'"{text}"' for text in sorted(texts, key=str.casefold))
    return f"{', '.join(most)} and {last}" if most else last


def use_source(analysis: Analysis, use: Use) -> Source:
    return analysis.document.steps[use.span.sentence].plain_source(use.span.start, use.span.end)


def prose(analysis: Analysis) -> Iterator[Part]:
    """Yields the supplies, the steps and the notes, all of which may hold quantities."""
    kinds = (Kind.SUPPLY, Kind.STEP, Kind.NOTE, Kind.INTRODUCTION)
    return (part for part in analysis.document.parts if part.kind in kinds)
