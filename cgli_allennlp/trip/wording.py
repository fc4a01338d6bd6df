"""A reason, as a phrase for people."""

from cgli_allennlp.text.passage import aliases
from cgli_allennlp.trip.types import Conflict, Reason

_PHRASES = {
    "nonexistent": "gone",
    "disappears": "gone",
    "functional": "in working order",
    "unpowered": "without power",
    "occupied": "filled",
    "moves": "moved",
    "removed": "taken off",
}


def explanation(name: str, conflict: Conflict, reason: Reason) -> str:
    first, second, thing = conflict[0] + 1, conflict[1] + 1, "".join(aliases(name)[:1])
    effect, needed = (
        _PHRASES.get(value, value.replace("_", " ")) for value in (reason.effect, reason.precondition)
    )
    if effect == "gone":
        return f'step {second} uses "{thing}", which is gone after step {first}'
    if reason.effect == "existent":
        return f'step {second} makes or lacks "{thing}", which is already there at step {first}'
    return f'step {first} leaves "{thing}" {effect}, but step {second} needs it {needed}'
