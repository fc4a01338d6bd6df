"""A document on its way through the stages."""

from dataclasses import dataclass
from functools import cached_property

from cgli_allennlp.analysis.result import Analysis, DocumentKind, Note
from cgli_allennlp.documents.document import Document, Source
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.implicit.types import FoundGap
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.trip.types import Contradiction


@dataclass(frozen=True)
class Draft:
    """Holds what the stages have found so far. Offsets count in the writer's own text."""

    document: Document
    # The names that the user gave in place of those that would be found, and as well as those.
    given_entities: tuple[str, ...] | None = None
    added_entities: tuple[str, ...] = ()

    kind: DocumentKind = DocumentKind.PROCESS
    flow: Flow | None = None
    # The replay of `flow`, which is made once for all the stages.
    replay: Replay | None = None
    gaps: tuple[FoundGap, ...] = ()
    # The steps with confident references filled in, and their parses, if any was filled.
    filled: tuple[tuple[Rewritten, Parsed], ...] = ()
    # Names alone, until a stage fills in their states.
    entities: tuple[Entity, ...] = ()
    conflicts: tuple[Contradiction, ...] = ()

    @property
    def sources(self) -> tuple[Source, ...]:
        """Returns where each sentence stands in the user's text."""
        return tuple(step.source for step in self.document.steps)

    @cached_property
    def title(self) -> str:
        """Returns the title as the models read it."""
        return Rewritten.plain(self.document.title).text

    @property
    def sentences(self) -> list[Rewritten]:
        """Returns the steps as the tracker reads them, with any references that were filled in."""
        return [sentence for sentence, _ in self.filled] or [step.plain for step in self.document.steps]

    @property
    def parses(self) -> list[Parsed]:
        """Returns the parses of `sentences`."""
        return [parsed for _, parsed in self.filled] or list(self.document.parses)

    def analysis(self) -> Analysis:
        """Returns what the stages have found, before any rule has run."""
        document = self.document
        sentences = tuple(step.written for step in document.steps)
        return Analysis(
            Paragraph(document.id, sentences, self.entities, document.title),
            self.sources,
            self.gaps,
            self.conflicts,
            tuple(Note(part.kind.value, part.written, part.source) for part in document.notes),
            kind=self.kind,
            flow=self.flow,
            parts=document.steps,
            file=document.file,
            line=document.line,
            unread=document.unread,
        )
