"""An analysis, ready to show: the tasks' own views of its parts, joined."""

from collections.abc import Iterator
from dataclasses import replace

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure, Kind
from cgli_allennlp.implicit.report import ambiguities, suggestions
from cgli_allennlp.propara.report import procedure_panel
from cgli_allennlp.report.html import fragment, page
from cgli_allennlp.report.views import Notice, Panel, Section


def analysis_section(analysis: Analysis) -> Section:
    gaps, numbering = analysis.implicit_references, analysis.numbering
    conflicts = (Notice(analysis.explain(one), one.sentences, one.confidence) for one in analysis.conflicts)
    panel = replace(
        procedure_panel(analysis.paragraph, suggestions(gaps), numbering),
        notices=(*conflicts, *ambiguities(gaps, numbering)),
    )
    supplies = tuple(note.text for note in analysis.notes if note.kind == Kind.SUPPLY)
    title, source = analysis.title, "" if analysis.id is None else str(analysis.id)
    return Section(title or source or "Procedure", (panel,), source if title else "", supplies=supplies)


def failure_section(failure: Failure) -> Section:
    notice = Notice(failure.error.rstrip("."), (), kind="error")
    title = "An input with no id" if failure.id is None else str(failure.id)
    return Section(title, (Panel((), notices=(notice,)),))


def analysis_page(analysis: Analysis) -> str:
    return page([analysis_section(analysis)])


def analysis_fragment(analysis: Analysis) -> str:
    return fragment(analysis_section(analysis))


def conflict_lines(analysis: Analysis) -> Iterator[str]:
    """Yields each conflict as `cgli analyze --check` prints it: `file:line: message`."""
    for conflict in analysis.conflicts:
        cause, use = (analysis.sources[index].line for index in conflict.sentences)
        where_caused = "" if analysis.line else f" (line {cause})"
        yield f"{analysis.file}:{analysis.line or use}: {analysis.explain(conflict)}{where_caused}"
