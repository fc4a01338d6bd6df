"""TRIP's 20 physical attributes. In all of them, the value 0 is unknown or irrelevant."""

from typing import NamedTuple


class Attribute(NamedTuple):
    name: str
    # The names of the values from 1.
    values: tuple[str, ...]
    default: int = 0

    @property
    def is_movement(self) -> bool:
        """Such values say what a sentence does to a thing, and only "disappears" is a lasting state."""
        return self.values[0] == "disappears"

    def clashes(self, effect: int, precondition: int) -> bool:
        if not effect or not precondition or effect == precondition:
            return False
        return effect == 1 or not self.is_movement


ATTRIBUTES = (
    Attribute("h_location", ("disappears", "moves")),
    Attribute("conscious", ("unconscious", "conscious"), 2),
    Attribute("wearing", ("undressed", "dressed")),
    Attribute("h_wet", ("dry", "wet")),
    Attribute("hygiene", ("dirty", "clean")),
    Attribute(
        "location",
        ("disappears", "picked_up", "put_down", "put_on", "removed", "put_into", "taken_out", "moves"),
    ),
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
MOST_VALUES = 1 + max(len(attribute.values) for attribute in ATTRIBUTES)

# A value for each attribute.
State = tuple[int, ...]
UNKNOWN: State = (0,) * len(ATTRIBUTES)
