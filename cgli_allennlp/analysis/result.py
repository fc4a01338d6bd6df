"""What the analysis of one document found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding
from cgli_allennlp.analysis.sections import writers_numbering
from cgli_allennlp.documents.document import Document, Kind, Part, Source
from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.flow.formats import json_records as flow_records
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.implicit.formats.json_records import found_gap_from_json, found_gap_json
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Identifier, object_list, optional_number, optional_string, whole_number
from cgli_allennlp.propara.formats import json_records
from cgli_allennlp.propara.summary import Summary, summarize
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.conflicts import Contradiction
from cgli_allennlp.text.gaps import FoundGap
from cgli_allennlp.text.numbering import Numbering
from cgli_allennlp.trip.formats.checks import checked_conflict
from cgli_allennlp.trip.formats.json_records import reason_from_json
from cgli_allennlp.trip.wording import explanation

if TYPE_CHECKING:
    from cgli_allennlp.text.syntax import Parsed


class DocumentKind(StrEnum):
    """Says what a document is, and so which models read it."""

    INSTRUCTIONS = "instructions"
    PROCESS = "process"
    STORY = "story"


class Answer(Enum):
    """Names what a stage assigns, and what a stage or a rule needs."""

    KIND = auto()
    FLOW = auto()
    REFERENCES = auto()
    # The entities' names, and then their states.
    ENTITIES = auto()
    GRID = auto()
    CONFLICTS = auto()


class Supply(NamedTuple):
    """Follows one supply: the sentences that act on it, and what holds it after each sentence."""

    text: str
    steps: tuple[int, ...]
    places: tuple[str, ...]
    # Its line in the list or, where there is no list, the first sentence that acts on it.
    source: Source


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
        return tuple(Supply(*track, source) for track, source in zip(tracks, sources, strict=False))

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
        graph = {key: graph[key] for key in ("task", "supplies", "actions", "mentions") if key in graph}
        return (
            json_records.to_json(self.grid)
            | graph
            | {
                **({"kind": self.kind.value} if self.kind else {}),
                "sources": list(map(asdict, self.sources)),
                "implicit_references": list(map(found_gap_json, self.implicit_references)),
                "conflicts": [
                    {
                        "sentences": list(conflict.sentences),
                        **asdict(conflict.reason),
                        "confidence": conflict.confidence,
                        "message": self.explain(conflict),
                    }
                    for conflict in self.conflicts
                ],
                "notes": [
                    {"kind": note.kind.value, "text": note.text, **asdict(note.source)} for note in self.notes
                ],
                "findings": [finding.to_json() for finding in self.findings],
            }
        )

    @classmethod
    def from_json(cls, record: JsonObject) -> "Analysis":
        """Reads back a `record` that `to_json` has written, or raises `InputError`."""
        paragraph = json_records.from_json(record)
        sources = tuple(map(_source, object_list(record, "sources")))
        if len(sources) != len(paragraph.sentences) or not paragraph.is_labelled:
            raise InputError("this analysis is not whole. Run `cgli analyze` again.")
        gaps = (
            found_gap_from_json(gap, paragraph.sentences)
            for gap in object_list(record, "implicit_references")
        )
        conflicts = (
            Contradiction(
                checked_conflict(conflict.get("sentences"), len(sources)),
                reason_from_json(conflict, len(paragraph.entities)),
                optional_number(conflict, "confidence") or 0.0,
            )
            for conflict in object_list(record, "conflicts")
        )
        notes = (
            _part(optional_string(note, "kind"), optional_string(note, "text"), _source(note))
            for note in (object_list(record, "notes") if "notes" in record else ())
        )
        findings = map(Finding.from_json, object_list(record, "findings") if "findings" in record else ())
        kind = next((kind for kind in DocumentKind if kind == record.get("kind")), None)
        flow = _flow(record, sources) if record.get("task") == flow_records.TASK else None
        steps = (_part(Kind.STEP, *step) for step in zip(paragraph.sentences, sources, strict=True))
        document = Document(paragraph.id, "", (*steps, *notes), paragraph.prompt)
        answers = paragraph.entities, tuple(gaps), tuple(conflicts), tuple(findings)
        return cls(document, kind, *answers, flow, Replay.of(flow) if flow else None)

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


def _rendered(renderer: str, analysis: Analysis) -> str:
    # The report imports this module, so it is looked up only when a page is asked for.
    return str(resolve_name(f"cgli_allennlp.report.analysis:{renderer}")(analysis))


def _part(kind: str, text: str, source: Source) -> Part:
    return Part(Kind(kind) if kind in list(Kind) else Kind.NOTE, text, without_markup(text), source)


def _flow(record: JsonObject, sources: tuple[Source, ...]) -> Flow:
    flow = flow_records.from_json(record)
    sections = tuple(source.section for source in sources)
    return replace(flow, instructions=replace(flow.instructions, sections=sections))


def _source(record: JsonObject) -> Source:
    # Older analyses have only a line and offsets.
    record = {"column": 1, "section": 0} | record
    keys = ("line", "start", "end", "column", "section")
    numbers = {key: whole_number(record.get(key), f'"{key}"', range(10**9)) for key in keys}
    ends = {key: record[key] for key in ("end_line", "end_column") if record.get(key) is not None}
    numbers |= {key: whole_number(value, f'"{key}"', range(10**9)) for key, value in ends.items()}
    return Source(label=optional_string(record, "label") or None, **numbers)
