"""What the searches for clashes return."""

from typing import NamedTuple

from cgli_allennlp.trip.types import Contradiction, Reason


class Clash(NamedTuple):
    """Holds two sentences, of which the first leaves a thing unfit for the second."""

    sentences: tuple[int, int]
    name: str
    # TRIP's attribute, the value that the first sentence leaves, and the one that the second needs.
    states: tuple[str, str, str]
    confidence: float = 1.0
    # The two steps, as the story model should read them.
    story: tuple[str, ...] = ()

    def contradiction(self, confidence: float) -> Contradiction:
        """Returns the clash as a contradiction with this `confidence`, whose entity is not yet set."""
        return Contradiction(self.sentences, Reason(0, *self.states), round(confidence, 4))
