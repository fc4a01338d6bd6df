"""Gaps as JSON objects: mined data, and the predictor's input and output."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field

from cgli_allennlp.implicit.types import Cloze, Gap, around_marker
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Record, TextInput
from cgli_allennlp.io.shapes import UNLESS_EMPTY, WHOLE, Shape, Strings, dump, or_only, parse
from cgli_allennlp.text.gaps import Candidate, FoundGap


class MarkedText(Record):
    context: str = ""
    """The text before the sentence."""
    sentence: str = ""
    """A sentence with `______` where its reference is left out."""
    title: Annotated[str, UNLESS_EMPTY] = ""
    after: Annotated[str, UNLESS_EMPTY] = ""
    """The text after the sentence."""
    length: Annotated[Annotated[int, Field(ge=1, le=10), WHOLE] | None, UNLESS_EMPTY] = None
    """The number of words in the reference, if that is known."""

    @classmethod
    def around(cls, cloze: Cloze, **more: Any) -> Self:
        text = {key: getattr(cloze, key) for key in ("context", "sentence", "title", "after", "length")}
        return cls(**text, **more)

    def cloze(self) -> Cloze | None:
        if "sentence" not in self.model_fields_set:
            return None
        return Cloze(*around_marker(self.sentence), self.context, self.title, self.after, self.length)


class _Limited(Shape):
    top_k: Annotated[int, Field(ge=1, le=1000), WHOLE] = Gap.top_k
    """How many candidates to return for each gap."""


class GapInput(_Limited, MarkedText):
    """A marked gap to fill. In a file it may have its answer, or only a system's candidates."""

    model_config = ConfigDict(json_schema_extra={"required": ["sentence"]})

    candidates: tuple[Annotated[Candidate, or_only("text", Candidate)], ...] = ()
    """The phrases to rank. By default the model proposes its own."""
    reference: str = ""
    """The words that the writer meant."""
    split: str = ""
    readings: Strings = ()


class UnmarkedInput(_Limited, TextInput):
    """A text in which to find the gaps."""


class FilledGap(MarkedText):
    """The phrases that could fill a marked gap."""

    resolved: str | None = None
    """The sentence with the best candidate filled in."""
    candidates: tuple[Candidate, ...]
    """The best comes first."""
    ambiguous: bool
    readings: Strings
    """The rival phrases, if the gap is ambiguous."""


class FoundGaps(Record):
    """The gaps of a text that marks none."""

    sentences: Strings
    implicit_references: tuple[FoundGap, ...]


def from_json(record: JsonObject) -> Gap:
    given = parse(GapInput, record)
    reference, split = given.reference.strip() or None, given.split or None
    return Gap(
        given.id, given.cloze(), given.candidates, reference, given.top_k, split, readings=given.readings
    )


def to_json(gap: Gap) -> JsonObject:
    return dump(
        FilledGap.around(
            gap.text,
            id=gap.id,
            resolved=gap.text.filled(gap.candidates[0].text) if gap.candidates else None,
            candidates=gap.candidates,
            ambiguous=bool(gap.readings),
            readings=gap.readings,
        )
    )
