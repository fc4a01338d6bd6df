"""An analysis, ready to show: the tasks' own views of its parts, joined."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure, Kind
from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.report.conflicts import agreeing_grid, with_conflicts
from cgli_allennlp.report.html import fragment, page
from cgli_allennlp.report.notices import analysis_notices
from cgli_allennlp.report.tasks.fillers import flow_suggestions
from cgli_allennlp.report.tasks.flow import flow_chart
from cgli_allennlp.report.tasks.implicit import suggestions
from cgli_allennlp.report.tasks.propara import procedure_panel
from cgli_allennlp.report.views import Notice, Panel, Section, SupplyLine

_NOT_READ = (Kind.INTRODUCTION, Kind.NOTE, Kind.VERBATIM)


def analysis_section(analysis: Analysis) -> Section:
    """Returns all that a report shows of `analysis`."""
    flow, replay, headings = analysis.flow, analysis.replay, _headings(analysis)
    if flow and not analysis.implicit_references:
        # The graph keeps its gaps even where the user asked for none.
        flow = replace(flow, gaps=())
    panel = procedure_panel(
        agreeing_grid(analysis.grid, analysis.conflicts),
        flow_suggestions(flow, replay, analysis.numbering)
        if flow and replay
        else suggestions(analysis.implicit_references),
        analysis.numbering,
        shown=[step.plain for step in analysis.document.steps],
    )
    steps = zip(with_conflicts(panel.steps, analysis.conflicts), analysis.sources, strict=True)
    panel = replace(
        panel,
        steps=tuple(replace(step, headings=headings.get(source.start, ())) for step, source in steps),
        notices=analysis_notices(analysis),
        supplies=tuple(_supply_lines(analysis, headings)),
        other_text=tuple(
            (one.source.line, without_markup(one.text).text)
            for one in analysis.notes
            if one.kind in _NOT_READ
        ),
    )
    if flow and replay:
        panel = replace(panel, chart=flow_chart(flow, replay), lifelines=None)
    title, source = analysis.title, "" if analysis.id is None else str(analysis.id)
    return Section(title or source or "Procedure", (panel,), source if title else "")


def _supply_lines(analysis: Analysis, headings: dict[int, tuple[str, ...]]) -> Iterator[SupplyLine]:
    first_steps = {one.source.start: min(one.steps, default=None) for one in analysis.supplies}
    for note in analysis.notes:
        if note.kind == Kind.SUPPLY:
            start = note.source.start
            yield SupplyLine(without_markup(note.text).text, first_steps.get(start), headings.get(start, ()))


def _headings(analysis: Analysis) -> dict[int, tuple[str, ...]]:
    """Returns the last run of headings before each step and supply, by the offset at which that starts."""
    parts = [(one.source.start, one.kind, one.text) for one in analysis.notes]
    parts += [(source.start, Kind.STEP, "") for source in analysis.sources]
    found, run = {}, tuple[str, ...]()
    for kind, alike in groupby(sorted(parts), lambda part: part[1]):
        own = list(alike)
        if kind in (Kind.HEADING, Kind.TITLE):
            run = tuple(without_markup(text).text for _, _, text in own if text != analysis.title)
        elif kind in (Kind.STEP, Kind.SUPPLY):
            found[own[0][0]], run = run, ()
    return found


def failure_section(failure: Failure) -> Section:
    """Returns the section that shows the error of `failure`."""
    notice = Notice(failure.error.rstrip("."), (), kind="error")
    title = "An input with no id" if failure.id is None else str(failure.id)
    return Section(title, (Panel((), notices=(notice,)),))


def analysis_page(analysis: Analysis) -> str:
    """Returns `analysis` as a whole HTML page."""
    return page([analysis_section(analysis)])


def analysis_fragment(analysis: Analysis) -> str:
    """Returns `analysis` as HTML for a notebook."""
    return fragment(analysis_section(analysis))
