"""What the analysis of one document found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from math import exp
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding
from cgli_allennlp.analysis.record import AnalysisRecord, ExplainedConflict, Note, part_of
from cgli_allennlp.analysis.record import DocumentKind as DocumentKind
from cgli_allennlp.analysis.sections import writers_numbering
from cgli_allennlp.analysis.supplies.types import SupplyUses
from cgli_allennlp.documents.document import Document, Kind, Part, Source
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.flow.formats import json_records as flow_records
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Identifier
from cgli_allennlp.io.shapes import dump, parse
from cgli_allennlp.propara.summary import Summary, summarize
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.conflicts import Contradiction
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.numbering import Numbering
from cgli_allennlp.text.quantities.supply_line import read_supply
from cgli_allennlp.trip.wording import explanation

if TYPE_CHECKING:
    from cgli_allennlp.text.syntax import Parsed


class Supply(NamedTuple):
    """Follows one supply: the sentences that act on it, and what holds it after each sentence."""

    text: str
    steps: tuple[int, ...]
    places: tuple[str, ...]
    # Its line in the list or, where there is no list, the first sentence that acts on it.
    source: Source
    name: str | None = None
    amount: float | None = None
    unit: str | None = None


@dataclass(eq=False)
class Analysis:
    """Holds all that was found in one document. Sentences and entities are indexed from 0.

    The stages fill it in. Offsets count in the writer's own sentences.

    # Parameters

    document : The text, divided into its parts.
    kind : "instructions", "process" or "story". It is None in an analysis that an older release stored.
    entities : The tracked things, each with its state before the first sentence and after each one.
    implicit_references : The places where a sentence leaves something unsaid.
    conflicts : The pairs of sentences that contradict each other.
    findings : What the rules have reported, in reading order.
    flow : The graph of instructions. Other kinds have None.
    replay : The graph's things, and what each of its actions did to them.
    """

    document: Document
    kind: DocumentKind | None = None
    entities: tuple[Entity, ...] = ()
    implicit_references: tuple[FoundGap, ...] = ()
    conflicts: tuple[Contradiction, ...] = ()
    findings: tuple[Finding, ...] = ()
    flow: Flow | None = None
    replay: Replay | None = field(default=None, repr=False)
    # Which steps name each supply. The rules read it, and it is not stored.
    supply_uses: SupplyUses = field(default_factory=SupplyUses, repr=False)
    # What stages hand on to each other, which is not stored: the steps with confident references filled in.
    filled_steps: Sequence[Rewritten] = field(init=False, repr=False)
    parses: "tuple[Parsed, ...]" = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        self.filled_steps = [step.plain for step in self.document.steps]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analysis) and self.to_json() == other.to_json()

    @property
    def id(self) -> Identifier:
        return self.document.id

    @property
    def title(self) -> str:
        return self.document.title

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """Returns the sentences of the steps, as the writer wrote them."""
        return tuple(step.text for step in self.document.steps)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """Returns where each sentence stands in the user's text."""
        return tuple(step.source for step in self.document.steps)

    @property
    def notes(self) -> tuple[Part, ...]:
        """Returns the parts of the text that are not steps, each with its `kind`, `text` and `source`."""
        return self.document.notes

    @property
    def grid(self) -> Paragraph:
        return Paragraph(self.id, self.sentences, self.entities, self.title)

    @property
    def summary(self) -> Summary:
        """Returns the inputs, outputs, conversions and moves that follow from the entities' states."""
        return summarize(self.entities)

    @cached_property
    def numbering(self) -> Numbering:
        """Returns what to call each sentence, by the writer's own step numbers."""
        return writers_numbering(self.sources)

    @cached_property
    def supplies(self) -> tuple[Supply, ...]:
        """Returns each listed supply or, where there is no list, each that the steps bring in."""
        tracks = supply_tracks(self.flow) if self.flow else ()
        sources = [supply.source for supply in self.document.supplies]
        sources = sources or [self.sources[min(track.steps, default=0)] for track in tracks]
        texts = [supply.with_amount for supply in self.document.supplies] or [track.text for track in tracks]
        return tuple(
            Supply(*track, source, line.name, line.amount, line.unit)
            for track, source, line in zip(tracks, sources, map(read_supply, texts), strict=False)
        )

    def source_at(self, sentence: int, offset: int, end: int | None = None) -> Source:
        """Returns the source of a `sentence`, pointing at its characters from `offset` to `end`."""
        return self.document.steps[sentence].source_at(offset, end)

    def explain(self, conflict: Contradiction) -> str:
        """Returns a phrase that says why the sentences of `conflict`, one of `conflicts`, clash."""
        name = self.entities[conflict.reason.entity].name
        return explanation(name, conflict.sentences, conflict.reason, self.numbering)

    def to_json(self) -> JsonObject:
        """Returns the object that `cgli analyze --format json` writes for this document."""
        graph = flow_records.to_json(self.flow) if self.flow else {}
        for record, supply in zip(graph.get("supplies", ()), self.supplies, strict=False):
            record.update(name=supply.name, amount=supply.amount, unit=supply.unit)
        return dump(
            AnalysisRecord.of(
                self.grid,
                **{key: graph[key] for key in ("task", "supplies", "actions", "mentions") if key in graph},
                kind=self.kind,
                sources=self.sources,
                implicit_references=self.implicit_references,
                conflicts=[ExplainedConflict.of(one, self.explain(one)) for one in self.conflicts],
                notes=list(map(Note.of, self.notes)),
                findings=self.findings,
            )
        )

    @classmethod
    def from_json(cls, record: JsonObject) -> "Analysis":
        """Reads back a `record` that `to_json` has written, or raises `InputError`."""
        stored = parse(AnalysisRecord, record)
        grid = stored.paragraph()
        if len(stored.sources) != len(grid.sentences) or not grid.is_labelled:
            raise InputError("this analysis is not whole. Run `cgli analyze` again.")
        steps = (part_of(Kind.STEP, *step) for step in zip(grid.sentences, stored.sources, strict=True))
        flow = _flow(record, stored.sources) if stored.task else None
        return cls(
            Document(grid.id, "", (*steps, *(note.part() for note in stored.notes)), grid.prompt),
            stored.kind,
            grid.entities,
            tuple(gap.checked_in(grid.sentences) for gap in stored.implicit_references),
            tuple(conflict.contradiction(grid) for conflict in stored.conflicts),
            stored.findings,
            flow,
            Replay.of(flow) if flow else None,
        )

    def to_rows(self) -> list[dict[str, Any]]:
        """Returns a dictionary for each sentence and entity, as `pandas.DataFrame` takes them.

        A text with no entity has one row for each sentence.
        """
        rows = []
        not_checked = " ".join(one.message for one in self.findings if one.rule == NOT_CHECKED)
        for step, sentence in enumerate(self.sentences):
            about_step = {
                "document": self.id,
                "step": step + 1,
                "line": self.sources[step].line,
                "sentence": sentence,
                "label": self.sources[step].label,
            }
            remarks = {
                "unsaid": "; ".join(
                    gap.candidates[0].text for gap in self.implicit_references if gap.sentence == step
                ),
                "unsaid_confidence": "; ".join(
                    _sureness(gap) for gap in self.implicit_references if gap.sentence == step
                ),
                "conflict": "; ".join(
                    self.explain(one) for one in self.conflicts if one.sentences[1] == step
                ),
                "not_checked": not_checked,
            }
            changes: list[dict[str, Any]] = [
                {"entity": entity.name, **asdict(entity.changes[step]), "confidence": entity.confidence[step]}
                | {"action": entity.changes[step].action.value}
                for entity in self.entities
            ]
            blank = dict.fromkeys(("entity", "action", "before", "after", "confidence"))
            rows += [about_step | change | remarks for change in changes or [blank]]
        return rows

    def to_html(self) -> str:
        """Returns the report as a whole HTML page, which needs no other file."""
        return _rendered("analysis_page", self)

    def _repr_html_(self) -> str:
        return _rendered("analysis_fragment", self)


def _sureness(gap: FoundGap) -> str:
    best = gap.candidates[0]
    probability = (
        best.plausibility if best.plausibility is not None or best.score is None else exp(best.score)
    )
    return "" if probability is None else f"{probability:.2f}"


def _rendered(renderer: str, analysis: Analysis) -> str:
    # The report imports this module, so it is looked up only when a page is asked for.
    return str(resolve_name(f"cgli_allennlp.report.analysis:{renderer}")(analysis))


def _flow(record: JsonObject, sources: tuple[Source, ...]) -> Flow:
    flow = flow_records.from_json(record)
    sections = tuple(source.section for source in sources)
    return replace(flow, instructions=replace(flow.instructions, sections=sections))
