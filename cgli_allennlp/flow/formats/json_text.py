"""Instructions as a JSON object: the predictor's input, which graphs and answer keys add to."""

from collections.abc import Iterable
from typing import Annotated, Self

from cgli_allennlp.flow.types import Instructions, Track
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.records import Record
from cgli_allennlp.io.shapes import (
    NEVER_WRITTEN,
    UNLESS_EMPTY,
    Index,
    Number,
    Shape,
    Strings,
    or_only,
    within,
)
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.spelling import is_blank


class SupplyRecord(Shape):
    """What happens to one ingredient or part."""

    text: str
    steps: tuple[Index, ...] = ()
    """The sentences that act on it, alone or in a mixture."""
    places: Strings = ()
    """What holds it after each sentence: `?` if unknown, and `-` once it is discarded."""
    listed: bool = True
    """False if there was no list, and a step brings it in."""
    name: str | None = None
    """The thing itself, without its amount and its preparation."""
    amount: Number | None = None
    """Of a range, this is the lower end."""
    unit: str | None = None

    @classmethod
    def of(cls, track: Track, is_listed: bool) -> Self:
        line = read_supply(track.text)
        return cls(**track._asdict(), listed=is_listed, name=line.name, amount=line.amount, unit=line.unit)

    def track(self, sentences: int) -> Track:
        if len(self.places) != sentences:
            raise InputError(
                f'"{self.text}" has {len(self.places)} places, but there are {sentences} sentences. '
                'Give one for each, with "?" where it is not known.'
            )
        return Track(self.text, checked_indices(self.steps, "steps", sentences), self.places)


class FlowText(Record):
    title: Annotated[str, UNLESS_EMPTY] = ""
    prompt: Annotated[str, NEVER_WRITTEN] = ""
    """An analysis has its title here."""
    sentences: Strings
    supplies: tuple[Annotated[SupplyRecord, or_only("text", SupplyRecord)], ...] = ()

    def instructions(self) -> Instructions:
        check_text(self.sentences, ())
        for number, supply in enumerate(self.supplies, 1):
            if is_blank(supply.text):
                raise InputError(
                    f"supply {number} of {len(self.supplies)} is blank. Fill it in or remove it."
                )
        lines = tuple(supply.text for supply in self.supplies if supply.listed)
        check_size(len(lines), "entities")
        check_size(sum(map(len, (*self.sentences, *lines))), "characters")
        return Instructions(self.sentences, lines, self.title or self.prompt)


def checked_indices(indices: Iterable[int], key: str, count: int) -> tuple[int, ...]:
    return tuple(sorted({within(index, f'an index in "{key}"', range(count)) for index in indices}))


def checked_span(span: Span, text: Instructions) -> Span:
    length = len(text.sentences[within(span.sentence, '"sentence"', range(len(text.sentences)))])
    within(span.end, '"end"', range(within(span.start, '"start"', range(length)) + 1, length + 1))
    return span
