"""The things that a reader is taken to have at hand."""

from collections.abc import Iterable

from cgli_allennlp.analysis.supplies.lines import listed_stems, name_of
from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY

_PLAIN = listed_stems("supplies.plain")
_ICE = name_of("ice")


def is_in_pantry(text: str, pantry: Iterable[str] = DEFAULT_PANTRY) -> bool:
    name = name_of(text.rpartition(" of ")[2])
    name = name_of("water") if name == _ICE else name
    return any(
        own and name[-len(own) :] == own and _PLAIN.issuperset(name[: -len(own)])
        for own in map(name_of, pantry)
    )
