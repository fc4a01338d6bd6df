"""What a writer leaves unsaid, and the words that might say it."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    # "Bake [the cake] for an hour."
    OBJECT = "object"
    # "Stir the sausage into [the sauce]."
    GOAL = "goal"


@dataclass(frozen=True)
class Candidate:
    """Holds one phrase that might fill a gap.

    # Parameters

    text : The phrase.
    score : How likely the writer was to mean it. Higher is likelier.
    plausibility : From 0 to 1. In gold, it is the mean of people's ratings from 1 to 5, put on that scale.
    label : CLAIRE's class, which is IMPLAUSIBLE, NEUTRAL or PLAUSIBLE.
    """

    text: str
    score: float | None = None
    plausibility: float | None = None
    label: str | None = None


@dataclass(frozen=True)
class FoundGap:
    """Holds a place in unmarked text where something is left unsaid.

    # Parameters

    sentence : The index of its sentence.
    offset : Where in the sentence a candidate goes, which is before the next word or the punctuation.
    candidates : The phrases that might fill it, best first.
    readings : Two different things that readers could both take to be meant.
    role : What the gap is to its verb. Only instructions have this and `result`.
    result : The index of the action whose result is meant.
    """

    sentence: int
    offset: int
    candidates: tuple[Candidate, ...]
    readings: tuple[str, ...] = ()
    role: Role | None = None
    result: int | None = None
