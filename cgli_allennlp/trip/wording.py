"""A reason, as a phrase for people."""

from cgli_allennlp.text.numbering import BY_POSITION, Numbering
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


def state_phrase(value: str) -> str:
    return _PHRASES.get(value, value.replace("_", " "))


def explanation(name: str, conflict: Conflict, reason: Reason, numbering: Numbering = BY_POSITION) -> str:
    first, second = map(numbering.name, conflict)
    thing = "".join(aliases(name)[:1])
    effect, needed = map(state_phrase, (reason.effect, reason.precondition))
    if reason.is_gone:
        return f'{second} uses "{thing}", which is gone after {first}'
    if reason.effect == "existent":
        return f'{second} makes or lacks "{thing}", which is already there at {first}'
    return f'{first} leaves "{thing}" {effect}, but {second} needs it {needed}'
