"""Gaps and their fillers. Gold and predictions are the same type."""

import re
from dataclasses import dataclass

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import Identifier, Input, label_for

MARKER = "______"
# The paper's references have one to three words.
MOST_WORDS = 3

_ANY_MARKER = re.compile(r"_{3,}")


@dataclass(frozen=True)
class Cloze:
    """The text that a model may see: no id and no answer."""

    # The gap's own sentence, on either side of it.
    left: str
    right: str
    context: str = ""
    title: str = ""
    after: str = ""
    # The reference's length in words, if it is known.
    length: int | None = None

    @property
    def sentence(self) -> str:
        return self.left + MARKER + self.right

    @property
    def following(self) -> str:
        """Returns the text after the gap. One at the very end is followed at least by a full stop."""
        return f"{self.right if self.right.strip() else '.'} {self.after}"

    def filled(self, reference: str) -> str:
        return self.left + reference + self.right


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float | None = None
    # From 0 to 1. In gold, the mean of people's ratings from 1 to 5, put on that scale.
    plausibility: float | None = None
    # CLAIRE's class: IMPLAUSIBLE, NEUTRAL or PLAUSIBLE.
    label: str | None = None


@dataclass(frozen=True)
class Gap(Input):
    id: Identifier
    # None for predictions that give only what the scorer needs.
    cloze: Cloze | None
    candidates: tuple[Candidate, ...] = ()
    reference: str | None = None
    top_k: int = 10
    split: str | None = None
    # CLAIRE's kind of gap.
    pattern: str | None = None
    # Two different things that readers could both take to be meant.
    readings: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return label_for("gap", self.id)

    @property
    def characters(self) -> int:
        return len(self.text.context + self.text.sentence)

    @property
    def text(self) -> Cloze:
        if self.cloze is None:
            raise InputError(f'{self.label} has no "sentence". Add it, with {MARKER} where the gap is.')
        return self.cloze

    @property
    def is_rated(self) -> bool:
        return bool(self.candidates) and all(one.plausibility is not None for one in self.candidates)

    @property
    def answers(self) -> list[str]:
        """What a language model should learn to put in the gap."""
        plausible = [candidate.text for candidate in self.candidates if candidate.label == "PLAUSIBLE"]
        return [self.reference] if self.reference else plausible


@dataclass(frozen=True)
class FoundGap:
    """A place in unmarked text where something is left unsaid."""

    sentence: int
    # Where a candidate goes: before the next word, or before the punctuation.
    offset: int
    candidates: tuple[Candidate, ...]
    readings: tuple[str, ...] = ()


def around_marker(sentence: str) -> tuple[str, str]:
    """Any run of three or more underscores marks the gap, unless there is one of exactly six."""
    runs = list(_ANY_MARKER.finditer(sentence))
    marks = [run for run in runs if run.group() == MARKER] or runs
    if not marks:
        raise InputError(
            f'the sentence has no gap. Write {MARKER} where it is, or give "text" to have gaps found.'
        )
    if len(marks) > 1:
        raise InputError(f"the sentence has {len(marks)} gaps. Keep one {MARKER}, and ask for each in turn.")
    return sentence[: marks[0].start()], sentence[marks[0].end() :]


def words_of(reference: str) -> tuple[str, ...]:
    """References are equal if these are."""
    return tuple(re.findall(r"\w+|[^\w\s]", reference.casefold().replace("\u2019", "'")))


def title_of(article: str) -> str:
    return f"How to {article.removesuffix('.txt').replace('_', ' ')}" if article else ""
