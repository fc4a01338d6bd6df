"""Results as tables in the terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from cgli_allennlp.report.views import CHANGE_STYLES, NOTICE_LABELS, Cell, Section, percentage, plain


def section_tables(section: Section) -> Iterator[Table | Text]:
    """Each step with what it changes, which fits a terminal however many entities there are."""
    for panel in section.panels:
        title = " - ".join(filter(None, (section.title, section.subtitle, panel.heading)))
        table = Table(title=plain(title), show_lines=True)
        for heading in ("Step", "What happens"):
            table.add_column(heading, overflow="fold")
        if panel.start:
            table.add_row("At the start", _changes(panel.columns, panel.start, only_changes=False))
        for index, step in enumerate(panel.steps):
            number = panel.numbering.number(index)
            parts = (
                plain(f"[{one.text}]", "italic cyan") if one.suggestion else plain(one.text)
                for one in step.segments
            )
            others = plain("; ".join(" ".join(row) for row in panel.table[1:]))
            table.add_row(
                Text.assemble(plain(number and f"{number}. "), *parts),
                _changes(panel.columns, step.cells) + others,
            )
        # A failed input has a title and an error, and no step.
        yield table if panel.steps else plain(title, "italic")
        for notice in panel.notices:
            sureness = "" if notice.confidence is None else f" ({percentage(notice.confidence)} sure)"
            yield plain(f"{NOTICE_LABELS[notice.kind]}: {notice.message}{sureness}", "bold")


def _changes(names: Sequence[str], cells: Sequence[Cell], only_changes: bool = True) -> Text:
    lines = []
    for name, cell in zip(names, cells, strict=True):
        if cell.change or cell.correction or (cell.text and not only_changes):
            sureness = (
                f" ({percentage(cell.confidence)})" if cell.change and cell.confidence is not None else ""
            )
            gold = f" - gold: {cell.correction}" if cell.correction else ""
            style = CHANGE_STYLES.get(cell.change, "")
            lines.append(
                Text.assemble(
                    plain(f"{name}: ", "bold"), plain(cell.text, style), plain(sureness + gold, "dim")
                )
            )
    return Text("\n").join(lines)
