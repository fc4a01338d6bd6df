"""What a writer leaves unsaid, and the words that might say it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field, computed_field

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import NEVER_WRITTEN, Index, Number, Strings, within


class Role(StrEnum):
    # "Bake [the cake] for an hour."
    OBJECT = "object"
    # "Stir the sausage into [the sauce]."
    GOAL = "goal"


def _not_blank(text: str) -> str:
    if not text.strip():
        raise InputError("a candidate is blank. Give its text, or remove it.")
    return text


@dataclass(frozen=True)
class Candidate:
    """Holds one phrase that might fill a gap.

    # Parameters

    text : The phrase.
    score : How likely the writer was to mean it. Higher is likelier.
    plausibility : From 0 to 1. In gold, it is the mean of people's ratings from 1 to 5, put on that scale.
    label : CLAIRE's class, which is IMPLAUSIBLE, NEUTRAL or PLAUSIBLE.
    """

    text: Annotated[str, AfterValidator(_not_blank)]
    score: Number | None = None
    plausibility: Number | None = None
    label: Annotated[
        str | None, AfterValidator(lambda name: name.upper() if name else None), NEVER_WRITTEN
    ] = None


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

    sentence: Index
    offset: Index
    candidates: Annotated[tuple[Candidate, ...], Field(min_length=1)]
    readings: Strings = ()
    role: Role | None = None
    result: Index | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ambiguous(self) -> bool:
        return bool(self.readings)

    def checked_in(self, sentences: Sequence[str]) -> "FoundGap":
        within(self.sentence, 'a gap\'s "sentence"', range(len(sentences)))
        within(self.offset, 'a gap\'s "offset"', range(len(sentences[self.sentence]) + 1))
        return self
