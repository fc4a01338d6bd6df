"""The decoder's thresholds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """Holds the probabilities from which the flow model says yes. An archive's config keeps its own.

    # Parameters

    gap : The least probability of a gap.
    take : The least probability that an action takes an earlier result.
    lookahead : The share that the successors' head has in each link. An archive without that head has 0.
    rival : The least probability of a result that is not taken, but is a second reading of a gap.
    name : The least probability of a name for a gap's result. Below it, the filler is "the mixture".
    verb_bonus : Added to the log odds that a word starts a verb, since a missed verb loses two links.
    with_list : Scales the second reading's say in a text with a list of supplies.
    """

    gap: float = 0.5
    take: float = 0.5
    lookahead: float = 0.0
    rival: float = 0.3
    name: float = 0.5
    verb_bonus: float = 0.0
    with_list: float = 1.0
