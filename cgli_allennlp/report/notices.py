"""Turns an analysis's findings into notices, each at its own step or supply."""

from collections.abc import Iterator, Sequence

from cgli_allennlp.analysis.finding import Finding, Position, how_to_silence
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Kind, Source
from cgli_allennlp.report.tasks.implicit import ambiguities
from cgli_allennlp.report.views import Notice
from cgli_allennlp.text.mentions import absent_names
from cgli_allennlp.text.passage import Passage

_CLEAN = Notice("nothing was found to be wrong, though the checks can miss a mistake", (), kind="clean")


def analysis_notices(analysis: Analysis) -> tuple[Notice, ...]:
    """Returns a notice for each finding of `analysis`, or one that says there is none."""
    found = [_notice(analysis, finding) for finding in analysis.findings]
    if not found and analysis.kind is None:
        # An older release stored this, and had no rules.
        found = [Notice(analysis.explain(one), one.sentences, one.confidence) for one in analysis.conflicts]
        found += ambiguities(analysis.implicit_references, analysis.numbering)
    return (*(found or [_CLEAN]), *_absent_names(analysis))


def _absent_names(analysis: Analysis) -> Iterator[Notice]:
    texts = (*analysis.sentences, *(note.text for note in analysis.notes if note.kind == Kind.SUPPLY))
    for name in absent_names(Passage(texts, analysis.grid.passage.entities, analysis.title)):
        yield Notice(
            f'"{name}" is tracked, but it is not in the text. Check its spelling', (), kind="warning"
        )


def _notice(analysis: Analysis, finding: Finding) -> Notice:
    supplies = [note.source for note in analysis.notes if note.kind == Kind.SUPPLY]
    parts = [*analysis.sources, *(note.source for note in analysis.notes)]

    def start_of(place: Position) -> int | None:
        earlier = [
            (one.line, one.column, one.start)
            for one in parts
            if (one.line, one.column) <= (place.line, place.column)
        ]
        return max(earlier)[-1] if earlier else None

    start = (
        start_of(Position(finding.line, finding.column))
        if finding.source_start is None
        else finding.source_start
    )
    own = _index(analysis.sources, start)
    related = (_index(analysis.sources, start_of(place)) for place in finding.related)
    supply = _index(supplies, start) if own is None else None
    # A finding about the title, say, belongs at no step, even if one has a part in it.
    steps = () if own is None and supply is None else (*(one for one in related if one != own), own)
    return Notice(
        finding.message.removesuffix("."),
        tuple(step for step in steps if step is not None),
        finding.confidence,
        finding.severity.value,
        finding.rule,
        supply,
        how_to_silence(finding.rule, finding.file),
    )


def _index(sources: Sequence[Source], start: int | None) -> int | None:
    return next((index for index, source in enumerate(sources) if source.start == start), None)
