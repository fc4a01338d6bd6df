"""Results as tables in the terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cgli_allennlp.report.views import (
    CHANGE_STYLES,
    NOTICE_LABELS,
    Cell,
    FlowChart,
    Node,
    Notice,
    Overview,
    Panel,
    Section,
    Step,
    is_doubtful,
    percentage,
    plain,
)

_NOTICE_STYLES = {"error": "bold red", "wrong": "red", "warning": "bold yellow", "clean": "green"}
_CHART_LEGEND = "+ comes in  < earlier mixture  > goes to  x discarded  ? doubtful  [unsaid]"


def section_tables(section: Section) -> Iterator[Table | Text]:
    """Yields each step with what it changes, which fits a terminal however many entities there are."""
    for panel in section.panels:
        title = " - ".join(filter(None, (section.title, section.subtitle, panel.heading)))
        if panel.chart:
            yield _chart_table(title, panel, panel.chart)
        else:
            # A failed input has a title and an error, and no step.
            yield _grid_table(title, panel) if panel.steps else plain(title, "italic")
        for notice in panel.notices:
            if not panel.chart or notice.step is None:
                yield _notice(notice, _whereabouts(notice, panel))
        if lines := dict.fromkeys(str(line) for line, _ in panel.other_text):
            yield plain(
                f"Not read as a step or a supply: line{'s' * (len(lines) > 1)} {', '.join(lines)}", "dim"
            )


def overview_lines(overview: Overview) -> Iterator[Text]:
    """Yields the overall scores and the legend of `overview`."""
    scores = ", ".join(f"{name} {value:.3f}" for name, value in overview.scores.items())
    yield plain(f"Overall: {scores}", "bold")
    yield plain(overview.legend, "dim")


def _chart_table(title: str, panel: Panel, chart: FlowChart) -> Table:
    table = Table(
        title=plain(title),
        caption=plain(_CHART_LEGEND, "dim"),
        min_width=len(_CHART_LEGEND),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    table.add_column("Step", justify="right", overflow="fold")
    table.add_column("What happens", overflow="fold")
    for index, step in enumerate(panel.steps):
        for heading in step.headings:
            table.add_row("", plain(heading, "bold underline"))
        number = panel.numbering.number(index) if panel.opens_step(index) else ""
        table.add_row(plain(number and f"{number}.", "bold"), _sentence(step))
        remarks = [_node(node, panel, chart) for node in chart.nodes if node.step == index]
        remarks += [_notice(notice) for notice in panel.notices if notice.step == index]
        for remark in filter(None, remarks):
            table.add_row("", Padding(remark, (0, 0, 0, 2)))
    return table


def _node(node: Node, panel: Panel, chart: FlowChart) -> Text:
    doubt, place_doubt = ("?" * is_doubtful(one) for one in (node.confidence, node.place_confidence))
    mixtures = (f"{one.name} ({panel.numbering.name(chart.nodes[one.node].step)})" for one in node.mixtures)
    parts = [
        ("+", ", ".join(node.supplies), doubt, "green"),
        ("<", ", ".join(mixtures), doubt, "magenta"),
        ("x", node.discarded, doubt, "red"),
        (">", node.place if node.is_moved else "", place_doubt, "blue"),
    ]
    return Text("  ").join(plain(f"{sign} {text}{mark}", style) for sign, text, mark, style in parts if text)


def _grid_table(title: str, panel: Panel) -> Table:
    table = Table(title=plain(title), show_lines=True)
    for heading in ("Step", "What happens"):
        table.add_column(heading, overflow="fold")
    if panel.start:
        table.add_row("At the start", _changes(panel.columns, panel.start, only_changes=False))
    others = plain("; ".join(" ".join(row) for row in panel.table[1:]))
    for index, step in enumerate(panel.steps):
        for heading in step.headings:
            table.add_row(plain(heading, "bold underline"))
        number = panel.numbering.number(index)
        table.add_row(
            plain(number and f"{number}. ") + _sentence(step), _changes(panel.columns, step.cells) + others
        )
    return table


def _sentence(step: Step) -> Text:
    return Text().join(
        plain(f"[{one.text}]", "dim italic") if one.suggestion else plain(one.text) for one in step.segments
    )


def _whereabouts(notice: Notice, panel: Panel) -> str:
    """Returns the supply or the step of a finding that is printed apart from it."""
    if notice.supply is not None:
        return f'at "{panel.supplies[notice.supply].text}"'
    return f"at {panel.numbering.name(notice.step)}" if notice.rule and notice.step is not None else ""


def _notice(notice: Notice, where: str = "") -> Text:
    sureness = "" if notice.confidence is None else f"{percentage(notice.confidence)} sure"
    details = ", ".join(filter(None, (notice.rule, where, sureness)))
    line = f"{NOTICE_LABELS[notice.kind]}: {notice.message}{details and f' ({details})'}"
    return plain(line, _NOTICE_STYLES.get(notice.kind, "bold"))


def _changes(names: Sequence[str], cells: Sequence[Cell], only_changes: bool = True) -> Text:
    lines = []
    for name, cell in zip(names, cells, strict=True):
        if cell.change or cell.correction or cell.conflict or (cell.text and not only_changes):
            sureness = ""
            if cell.change and cell.confidence is not None:
                sureness = f" ({'doubtful, ' * is_doubtful(cell.confidence)}{percentage(cell.confidence)})"
            gold = f" - gold: {cell.correction}" if cell.correction else ""
            text = plain(
                ", ".join(filter(None, (cell.text, cell.conflict))), CHANGE_STYLES.get(cell.change, "")
            )
            lines.append(Text.assemble(plain(f"{name}: ", "bold"), text, plain(sureness + gold, "dim")))
    return Text("\n").join(lines)
