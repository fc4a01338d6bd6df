"""Two sentences that cannot both hold, and why."""

from dataclasses import dataclass

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import Index, within

# The indices of an earlier sentence and a later one.
Conflict = tuple[Index, Index]


def checked_conflict(conflict: Conflict, sentence_count: int) -> Conflict:
    first, second = (within(index, "a sentence of the conflict", range(sentence_count)) for index in conflict)
    if first >= second:
        raise InputError(
            f"the conflict is {[first, second]}. Write two different sentences, the earlier first."
        )
    return first, second


@dataclass(frozen=True)
class Reason:
    """Says why two sentences conflict: one leaves an entity in a state that does not suit the other.

    # Parameters

    entity : The entity's index.
    attribute : The respect in which the two states differ, such as "power".
    effect : The value that the earlier sentence leaves, such as "unpowered".
    precondition : The value that the later sentence needs, such as "powered".
    """

    entity: Index
    attribute: str
    effect: str
    precondition: str

    @property
    def is_gone(self) -> bool:
        """Says whether the earlier sentence does away with the entity."""
        return self.effect in ("nonexistent", "disappears")

    def checked_among(self, entity_count: int) -> "Reason":
        entity = within(self.entity, "the reason's entity", range(entity_count))
        return Reason(entity, self.attribute, self.effect, self.precondition)


@dataclass(frozen=True)
class Contradiction:
    """Holds a conflict that is worth a writer's attention.

    # Parameters

    sentences : The indices of the earlier sentence and the later one.
    reason : Why they conflict.
    confidence : The probability that they do.
    """

    sentences: Conflict
    reason: Reason
    confidence: float
