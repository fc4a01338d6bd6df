"""An analysis as JSON, which `cgli analyze` writes and the server returns."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Literal

from cgli_allennlp.analysis.finding import Finding
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.documents.document import Kind, Part, Source
from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.flow.formats.json_records import ActionRecord, MentionRecord
from cgli_allennlp.flow.formats.json_text import SupplyRecord
from cgli_allennlp.io.shapes import UNLESS_EMPTY, UNLESS_NONE, Number
from cgli_allennlp.propara.formats.json_records import Grid
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.conflicts import Conflict, Contradiction, Reason, checked_conflict
from cgli_allennlp.text.gaps import FoundGap


@dataclass(frozen=True, kw_only=True)
class Note(Source):
    """A part of the text that is not a step, such as its title or a supply."""

    kind: str
    text: str
    # A supply's amount, where a table gives it apart.
    amount: Annotated[str, UNLESS_EMPTY] = ""

    @classmethod
    def of(cls, part: Part) -> "Note":
        return cls(**vars(part.source), kind=part.kind.value, text=part.text, amount=part.amount)

    def part(self) -> Part:
        source = Source(**{key.name: getattr(self, key.name) for key in fields(Source)})
        kind = Kind(self.kind) if self.kind in list(Kind) else Kind.NOTE
        return replace(part_of(kind, self.text, source), amount=self.amount)


@dataclass(frozen=True)
class ExplainedConflict(Reason):
    """Two sentences that contradict each other, and why."""

    sentences: Conflict
    confidence: Number
    message: str = ""

    @classmethod
    def of(cls, conflict: Contradiction, message: str) -> "ExplainedConflict":
        return cls(
            **vars(conflict.reason),
            sentences=conflict.sentences,
            confidence=conflict.confidence,
            message=message,
        )

    def contradiction(self, grid: Paragraph) -> Contradiction:
        sentences = checked_conflict(self.sentences, len(grid.sentences))
        return Contradiction(sentences, self.checked_among(len(grid.entities)), self.confidence)


class AnalysisRecord(Grid):
    """All that was found in a document. Only instructions have `task`, `supplies`, `actions`, `mentions`."""

    task: Annotated[Literal["flow"] | None, UNLESS_NONE] = None
    supplies: Annotated[tuple[SupplyRecord, ...] | None, UNLESS_NONE] = None
    actions: Annotated[tuple[ActionRecord, ...] | None, UNLESS_NONE] = None
    mentions: Annotated[tuple[MentionRecord, ...] | None, UNLESS_NONE] = None
    kind: Annotated[DocumentKind | None, UNLESS_NONE] = None
    sources: tuple[Source, ...]
    """Where each sentence stands in the text."""
    implicit_references: tuple[FoundGap, ...]
    conflicts: tuple[ExplainedConflict, ...]
    notes: tuple[Note, ...] = ()
    findings: tuple[Finding, ...] = ()


def part_of(kind: Kind, text: str, source: Source) -> Part:
    return Part(kind, text, without_markup(text), source)
