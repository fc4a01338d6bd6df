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
    # "The mixture" counts this much of its probability against a filler that says more.
    vague_weight: float = 0.5
