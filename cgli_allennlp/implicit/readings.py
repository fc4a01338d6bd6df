"""Says when a gap has two plausible readings (the paper's section 6.2)."""

from collections.abc import Sequence
from math import exp

from cgli_allennlp.implicit.rerankers.features import head_of
from cgli_allennlp.text.gaps import Candidate

# The second reading must be at least this likely, as a share of the first.
_RIVAL_SHARE = 0.25


def rival_readings(ranked: Sequence[Candidate], threshold: float) -> tuple[str, ...]:
    """Two references to different things. "The pan", "your pan" and "it" may all be one thing."""
    nouns = [one for one in ranked if head_of(one.text) and (one.plausibility or 0) >= threshold]
    for other in nouns[1:]:
        first = nouns[0]
        is_close = exp((other.score or 0) - (first.score or 0)) >= _RIVAL_SHARE
        if is_close and not _may_be_one_thing(first.text, other.text):
            return first.text, other.text
    return ()


def _may_be_one_thing(first: str, second: str) -> bool:
    """As "the ham" and "the ham shank" may."""
    return any(
        head_of(one) in map(head_of, other.split()) for one, other in ((first, second), (second, first))
    )
