"""Gaps and their fillers. Gold and predictions are the same type."""

import re
from dataclasses import dataclass

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import Identifier, Input, label_for
from cgli_allennlp.text.gaps import Candidate as Candidate
from cgli_allennlp.text.gaps import FoundGap as FoundGap

MARKER = "______"
# The paper's references have one to three words.
MOST_WORDS = 3

_ANY_MARKER = re.compile(r"_{3,}")


@dataclass(frozen=True)
class Cloze:
    """Holds the text around a gap. This is all that a model may see, so it has no id and no answer.

    # Parameters

    left : The gap's own sentence, up to the gap.
    right : The rest of that sentence.
    context : The text before the sentence.
    title : The document's title.
    after : The text after the sentence.
    length : The reference's length in words, if it is known.
    """

    left: str
    right: str
    context: str = ""
    title: str = ""
    after: str = ""
    length: int | None = None

    @property
    def sentence(self) -> str:
        """Returns the sentence, with underscores for the gap."""
        return self.left + MARKER + self.right

    @property
    def following(self) -> str:
        """Returns the text after the gap. One at the very end is followed at least by a full stop."""
        return f"{self.right if self.right.strip() else '.'} {self.after}"

    def filled(self, reference: str) -> str:
        """Returns the sentence with `reference` in the gap."""
        return self.left + reference + self.right


@dataclass(frozen=True)
class Gap(Input):
    """Holds a marked gap, with its answer or its predicted candidates.

    # Parameters

    id : What pairs a prediction with its gold. No model sees it.
    cloze : Its text. A prediction that gives only what the scorer needs has none.
    candidates : The phrases that are given, rated or predicted.
    reference : The words that the writer meant, if they are known.
    top_k : How many candidates a prediction should have.
    split : The part of an official file that it came from.
    pattern : CLAIRE's kind of gap.
    readings : Two different things that readers could both take to be meant.
    """

    id: Identifier
    cloze: Cloze | None
    candidates: tuple[Candidate, ...] = ()
    reference: str | None = None
    top_k: int = 10
    split: str | None = None
    pattern: str | None = None
    readings: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """Returns what a message calls this gap."""
        return label_for("gap", self.id)

    @property
    def characters(self) -> int:
        """Returns the length of the context and the sentence, by which inputs are sorted."""
        return len(self.text.context + self.text.sentence)

    @property
    def text(self) -> Cloze:
        """Returns `cloze`, or raises an `InputError` if there is none."""
        if self.cloze is None:
            raise InputError(f'{self.label} has no "sentence". Add it, with {MARKER} where the gap is.')
        return self.cloze

    @property
    def is_rated(self) -> bool:
        """Says whether it has candidates, and each has a plausibility."""
        return bool(self.candidates) and all(one.plausibility is not None for one in self.candidates)

    @property
    def answers(self) -> list[str]:
        """Returns what a language model should learn to put in the gap."""
        plausible = [candidate.text for candidate in self.candidates if candidate.label == "PLAUSIBLE"]
        return [self.reference] if self.reference else plausible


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
