"""Joins the three models."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import exp
from pathlib import Path
from threading import RLock

import torch
from more_itertools import chunked

from cgli_allennlp.analysis.conflicts import Flag, flags
from cgli_allennlp.analysis.entities import index_of, merged, supply_names
from cgli_allennlp.analysis.instructions import nudge
from cgli_allennlp.analysis.models import ModelError, Models
from cgli_allennlp.analysis.result import Analysis, Note, Source
from cgli_allennlp.documents.document import Document, Failure, Kind
from cgli_allennlp.documents.reading import from_record, from_text, read_documents
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.implicit.types import FoundGap
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, strings
from cgli_allennlp.plugin.devices import default_device
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.entity_finder import EntityFinder
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.syntax import forget_parses
from cgli_allennlp.trip.types import Contradiction, Reason

# A reference is filled in if the writer meant it with at least this probability, and it has no rival.
_CONFIDENT = 0.5

Input = str | Path | JsonObject | Document | Failure


@dataclass(frozen=True)
class _Prepared:
    """A document with everything but its grid."""

    document: Document
    plain: list[Rewritten]
    gaps: list[FoundGap]
    filled: list[Rewritten]
    flags: list[Flag]
    paragraph: Paragraph
    # The entities that an ingredient list names.
    supplies: list[int]


class Analyzer:
    """See docs/reference.md for the parameters. One analysis runs at a time, so threads may share it."""

    def __init__(
        self,
        *,
        propara_model: Path | str | None = None,
        trip_model: Path | str | None = None,
        implicit_model: Path | str | None = None,
        find_references: bool = True,
        fill_references: bool = True,
        find_conflicts: bool = True,
        entity_finder: EntityFinder | None = None,
        cuda_device: int | None = None,
    ) -> None:
        archives = {"propara": propara_model, "trip": trip_model, "implicit": implicit_model}
        self.models = Models(archives, default_device() if cuda_device is None else cuda_device)
        self._find_references, self._fill_references = find_references, fill_references
        self._find_conflicts = find_conflicts
        self._find_entities = entity_finder or EntityFinder.by_name(EntityFinder.default_implementation)()
        self._lock = RLock()

    def analyze(
        self,
        text: str | JsonObject,
        *,
        entities: Sequence[str] | None = None,
        add_entities: Sequence[str] = (),
    ) -> Analysis:
        """`text` is plain text, Markdown, or an object as in JSON Lines. Bad input raises `ValueError`."""
        with self._working():
            prepared = self._prepare(_document(text), entities, add_entities)
            return self._track([prepared])[0]

    def analyze_many(
        self,
        texts: Iterable[Input],
        *,
        entities: Sequence[str] | None = None,
        add_entities: Sequence[str] = (),
        batch_size: int = 8,
    ) -> Iterator[Analysis | Failure]:
        """In order, a batch at a time. A `Path` is a file or a folder. A bad input gives a `Failure`."""
        if isinstance(texts, str | dict):
            raise InputError("analyze_many takes a list of texts. For one text, call analyze.")
        for batch in chunked(_documents(texts), batch_size):
            with self._working():
                results = self._analyze_batch(batch, entities, add_entities)
            yield from results

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock, torch.no_grad():
            try:
                yield
            finally:
                forget_parses()

    def _analyze_batch(
        self, batch: list[Document | Failure], entities: Sequence[str] | None, added: Sequence[str]
    ) -> list[Analysis | Failure]:
        prepared: list[_Prepared | Failure] = []
        for one in batch:
            try:
                prepared.append(one if isinstance(one, Failure) else self._prepare(one, entities, added))
            except ModelError:
                raise
            except InputError as error:
                prepared.append(one if isinstance(one, Failure) else one.failure(error))
        return self._track_or_fail(prepared)

    def _track_or_fail(self, batch: list[_Prepared | Failure]) -> list[Analysis | Failure]:
        ready = [one for one in batch if isinstance(one, _Prepared)]
        try:
            tracked = iter(self._track(ready))
        except ModelError:
            raise
        except InputError as error:
            if len(batch) == 1:
                return [ready[0].document.failure(error)]
            return [result for one in batch for result in self._track_or_fail([one])]
        return [one if isinstance(one, Failure) else next(tracked) for one in batch]

    def _prepare(self, document: Document, entities: Sequence[str] | None, added: Sequence[str]) -> _Prepared:
        if not document.texts(Kind.STEP):
            raise InputError("there are no steps in this text. Give at least one sentence.")
        given = document.entities if entities is None else _names(entities)
        check_text(tuple(document.texts(Kind.STEP)), (*(given or ()), *_names(added)))
        plain = [step.plain for step in document.steps]
        title = Rewritten.plain(document.title).text
        texts = [sentence.text for sentence in plain]
        gaps = (
            self.models.predictor("implicit").find_gaps(texts, title, top_k=3)
            if self._find_references
            else []
        )
        filled = list(plain)
        for gap in reversed(gaps):
            if self._fill_references and not gap.readings and exp(gap.candidates[0].score or 0) >= _CONFIDENT:
                filled[gap.sentence] = filled[gap.sentence].with_insertion(gap.offset, gap.candidates[0].text)
        sentences = tuple(sentence.text for sentence in filled)
        supplies = supply_names((supply.plain.text for supply in document.supplies), texts)
        if given is None:
            given = tuple(merged(merged([], supplies), self._find_entities(sentences, title)))
        # A flag must rest on the writer's own words, and not on a guess at what was left out.
        found = flags(self.models.model("trip"), texts) if self._find_conflicts else []
        names = tuple(merged(given, [*added, *(flag.entity for flag in found)]))
        check_text(sentences, names)
        paragraph = Paragraph(document.id, sentences, tuple(map(Entity, names)), title)
        listed = [index for index, name in enumerate(names) if index_of(name, supplies) is not None]
        return _Prepared(document, plain, gaps, filled, found, paragraph, listed)

    def _track(self, batch: list[_Prepared]) -> list[Analysis]:
        grids = [one.paragraph for one in batch]
        if any(grid.entities for grid in grids):
            tracker = self.models.model("propara")
            readings = [tracker.read(grid.passage) for grid in grids]
            for one, reading in zip(batch, readings, strict=True):
                nudge(reading, one.paragraph.passage, one.supplies)
            grids = tracker.decode(grids, readings)
        return list(map(_analysis, batch, grids))


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return strings(names if isinstance(names, str) else list(names), "the list of entities")


def _document(text: object) -> Document:
    if isinstance(text, dict):
        return from_record(text)
    if not isinstance(text, str):
        raise InputError(f"this is a {type(text).__name__}, and not text. Give a string.")
    return from_text(text.removeprefix("\ufeff"))


def _documents(inputs: Iterable[Input]) -> Iterator[Document | Failure]:
    for one in inputs:
        if isinstance(one, Path):
            yield from read_documents(one)
        elif isinstance(one, Document | Failure):
            yield one
        else:
            try:
                yield _document(one)
            except InputError as error:
                yield Failure(one.get("id") if isinstance(one, dict) else None, str(error))


def _analysis(prepared: _Prepared, grid: Paragraph) -> Analysis:
    """With the writer's own sentences and offsets, in place of those that the models read."""
    document = prepared.document

    def own_span(span: Span | None) -> Span | None:
        found = span and prepared.filled[span.sentence].original_range(span.start, span.end)
        return Span(span.sentence, *found) if span and found else None

    notes = [Note(part.kind.value, part.written, Source(*part.source[:3])) for part in document.parts]
    steps = [note for note in notes if note.kind == Kind.STEP]
    entities = tuple(replace(entity, spans=tuple(map(own_span, entity.spans))) for entity in grid.entities)
    return Analysis(
        Paragraph(document.id, tuple(step.text for step in steps), entities, document.title),
        tuple(step.source for step in steps),
        tuple(
            replace(gap, offset=prepared.plain[gap.sentence].original_offset(gap.offset))
            for gap in prepared.gaps
        ),
        tuple(
            Contradiction(
                pair,
                Reason(index_of(name, grid.passage.entities) or 0, attribute, effect, needed),
                confidence,
            )
            for pair, name, attribute, effect, needed, confidence in prepared.flags
        ),
        tuple(note for note in notes if note.kind != Kind.STEP),
        document.file,
        document.line,
    )
