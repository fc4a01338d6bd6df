"""The things that a reader is taken to have at hand."""

from collections.abc import Iterable

from cgli_allennlp.analysis.supplies.lines import name_of, stems
from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY

# With only these before it, a thing is still the plain one. "Cayenne pepper" and "sesame oil" are not.
_PLAIN = frozenset(
    stems(
        """black boiling canola clean coarse cooking deionised deionized drinking extra flaky frying good ground
        ice kosher milli-q neutral olive pure room running sea sterile sunflower table tap temperature tepid
        vegetable virgin"""
    )
)
_ICE = name_of("ice")


def is_in_pantry(text: str, pantry: Iterable[str] = DEFAULT_PANTRY) -> bool:
    name = name_of(text.rpartition(" of ")[2])
    name = name_of("water") if name == _ICE else name
    return any(
        own and name[-len(own) :] == own and _PLAIN.issuperset(name[: -len(own)])
        for own in map(name_of, pantry)
    )
