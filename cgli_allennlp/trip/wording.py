"""A reason, as a phrase for people."""

from cgli_allennlp.text.conflicts import Conflict, Reason
from cgli_allennlp.text.numbering import BY_POSITION, Numbering
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.trip.attributes import INDEX

# For the values of TRIP's attributes.
_PHRASES = {
    "nonexistent": "gone",
    "disappears": "gone",
    "functional": "in working order",
    "unpowered": "without power",
    "occupied": "filled",
    "moves": "moved",
    "removed": "taken off",
}


def value_name(attribute: str, value: str) -> str:
    """Returns `value` in words that can stand alone, which for a yes or a no are its `attribute`'s."""
    answers = {"yes": attribute, "true": attribute, "no": f"not {attribute}", "false": f"not {attribute}"}
    return answers.get(value.lower(), value).replace("_", " ")


def state_phrases(reason: Reason) -> tuple[str, str]:
    """Returns how the earlier sentence of `reason` leaves its thing, and how the later one needs it."""
    phrases = _PHRASES if reason.attribute in INDEX else {}
    effect, needed = (
        phrases.get(value) or value_name(reason.attribute, value)
        for value in (reason.effect, reason.precondition)
    )
    return effect, needed


def explanation(name: str, conflict: Conflict, reason: Reason, numbering: Numbering = BY_POSITION) -> str:
    """Returns the phrase that says why the sentences of `conflict` clash over the entity `name`."""
    first, second = map(numbering.name, conflict)
    thing = "".join(aliases(name)[:1])
    effect, needed = state_phrases(reason)
    if reason.is_gone:
        when = "earlier in that step" if first == second else f"after {first}"
        return f'{second} uses "{thing}", which is gone {when}'
    if reason.effect == "existent":
        return f'{second} makes or lacks "{thing}", which is already there at {first}'
    return f'{first} leaves "{thing}" {effect}, but {second} needs it {needed}'
