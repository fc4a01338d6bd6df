"""A range of characters in one sentence."""

from typing import NamedTuple

# The sentence index of a span that lies in the prompt.
PROMPT = -1


class Span(NamedTuple):
    sentence: int
    start: int
    end: int
