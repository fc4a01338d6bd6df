"""A range of characters in one sentence."""

from typing import NamedTuple

# The sentence index of a span that lies in the prompt.
PROMPT = -1


class Span(NamedTuple):
    """Points to a range of characters in one sentence.

    # Parameters

    sentence : The sentence's index from 0, or -1 for the prompt.
    start : The offset of the first character, in code points.
    end : The offset just after the last character.
    """

    sentence: int
    start: int
    end: int
