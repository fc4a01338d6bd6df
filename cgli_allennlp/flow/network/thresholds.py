"""The decoder's thresholds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """Holds the probabilities from which the model says yes. An archive's config keeps its own."""

    gap: float = 0.5
    take: float = 0.5
    # The share that the successors' head has in each link. An archive without that head has 0.
    lookahead: float = 0.0
    # A result that is not taken, but is this likely, is a second reading of a gap.
    rival: float = 0.3
    # A gap's result goes by a name that is this likely, and else by a plain word such as "the mixture".
    name: float = 0.5
    # This is added to the log odds that a word starts a verb. A missed verb loses two links.
    verb_bonus: float = 0.0
    # Scales the second reading's say in a text with a list of supplies. The sets with links have none.
    with_list: float = 1.0
