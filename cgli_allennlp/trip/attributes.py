"""The attributes that a story's states are made of, and TRIP's 20. In each, the value 0 is unknown."""

from collections.abc import Sequence
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError


class Attribute(NamedTuple):
    """Names one respect in which a thing can change, and its values, which count from 1."""

    name: str
    values: tuple[str, ...]
    # The value that goes without saying, or 0 if there is none.
    default: int = 0
    # Each effect with a precondition that it rules out. With None, any two different values clash.
    clashing: frozenset[tuple[int, int]] | None = None

    @property
    def is_movement(self) -> bool:
        """Says whether this is one of TRIP's two attributes whose values are what is done to a thing."""
        return self.values[0] == "disappears"

    def clashes(self, effect: int, precondition: int) -> bool:
        """Says whether a thing that is left with one value cannot be used where the other is needed."""
        if self.clashing is not None:
            return (effect, precondition) in self.clashing
        return bool(effect and precondition and effect != precondition)


def _movement(name: str, *moves: str) -> Attribute:
    """Only "disappears" is a lasting state, so it alone rules anything out."""
    return Attribute(name, ("disappears", *moves), 0, frozenset((1, 2 + move) for move in range(len(moves))))


Attributes = tuple[Attribute, ...]

ATTRIBUTES: Attributes = (
    _movement("h_location", "moves"),
    Attribute("conscious", ("unconscious", "conscious"), 2),
    Attribute("wearing", ("undressed", "dressed")),
    Attribute("h_wet", ("dry", "wet")),
    Attribute("hygiene", ("dirty", "clean")),
    _movement("location", "picked_up", "put_down", "put_on", "removed", "put_into", "taken_out", "moves"),
    Attribute("exist", ("nonexistent", "existent"), 2),
    Attribute("clean", ("dirty", "clean")),
    Attribute("power", ("unpowered", "powered")),
    Attribute("functional", ("broken", "functional"), 2),
    Attribute("pieces", ("whole", "in_pieces")),
    Attribute("wet", ("dry", "wet")),
    Attribute("open", ("closed", "open")),
    Attribute("temperature", ("cold", "hot")),
    Attribute("solid", ("fluid", "solid")),
    Attribute("contain", ("empty", "occupied")),
    Attribute("running", ("off", "on")),
    Attribute("moveable", ("stuck", "moveable"), 2),
    Attribute("mixed", ("separated", "mixed")),
    Attribute("edible", ("inedible", "edible")),
)
INDEX = {attribute.name: index for index, attribute in enumerate(ATTRIBUTES)}

# A value for each attribute.
State = tuple[int, ...]


def unknown_state(attributes: Attributes) -> State:
    """Returns the state that says nothing of any of these attributes."""
    return (0,) * len(attributes)


def most_values(attributes: Attributes) -> int:
    """Returns how many values the widest of these attributes has, with the unknown one."""
    return 1 + max(len(attribute.values) for attribute in attributes)


def listed(attributes: Attributes) -> str:
    """Returns these attributes' names, for a message."""
    return "TRIP's 20" if attributes == ATTRIBUTES else ", ".join(one.name for one in attributes)


UNKNOWN = unknown_state(ATTRIBUTES)


def padded(
    name: str, states: Sequence[State], sentence_count: int, unknown: State = UNKNOWN
) -> tuple[State, ...]:
    """Fills in the last rows that a few of the data set's stories lack, as the official scorer does."""
    if len(states) > sentence_count:
        raise InputError(
            f'"{name}" has {len(states)} states for {sentence_count} sentences. Give one for each.'
        )
    return (*states, *[unknown] * (sentence_count - len(states)))
