"""Results as tables in the terminal."""

import re
from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from cgli_allennlp.propara.types import Action, Change, Paragraph
from cgli_allennlp.report.views import FINDING_LABELS, Cell, Section, percentage

LEGEND = '"-" does not exist, and "?" is somewhere unknown.'

_STYLES = {Action.CREATE: "green", Action.MOVE: "blue", Action.DESTROY: "red"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def grid_table(paragraph: Paragraph) -> Table:
    title = ": ".join(str(part) for part in (paragraph.id, paragraph.prompt) if part not in (None, ""))
    table = Table(title=plain(title), caption=LEGEND, show_lines=True)
    for heading in ("Step", *(entity.name for entity in paragraph.entities)):
        table.add_column(plain(heading), overflow="fold")
    table.add_row("At the start", *(plain(entity.states[0]) for entity in paragraph.entities))
    for step, sentence in enumerate(paragraph.sentences):
        cells = (_cell(entity.changes[step]) for entity in paragraph.entities)
        table.add_row(plain(f"{step + 1}. {sentence}"), *cells)
    return table


def _cell(change: Change) -> Text:
    if change.action == Action.NONE:
        return plain(change.after, "dim")
    action = Text(change.action, _STYLES[change.action])
    return action if change.action == Action.DESTROY else Text("\n").join([action, plain(change.after)])


def plain(text: str, style: str = "") -> Text:
    """Users' text is neither Rich's markup nor the terminal's."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)


def section_tables(section: Section) -> Iterator[Table | Text]:
    """Each step with what it changes, which fits a terminal however many entities there are."""
    for panel in section.panels:
        title = " - ".join(filter(None, (section.title, section.subtitle, panel.heading)))
        table = Table(title=plain(title), show_lines=True)
        for heading in ("Step", "What happens"):
            table.add_column(heading, overflow="fold")
        if panel.start:
            table.add_row("At the start", _changes(panel.columns, panel.start, only_changes=False))
        for number, step in enumerate(panel.steps, 1):
            parts = (
                plain(f"[{one.text}]", "italic cyan") if one.suggestion else plain(one.text)
                for one in step.segments
            )
            others = plain("; ".join(" ".join(row) for row in panel.table[1:]))
            table.add_row(Text.assemble(f"{number}. ", *parts), _changes(panel.columns, step.cells) + others)
        yield table
        for finding in panel.findings:
            sureness = "" if finding.confidence is None else f" ({percentage(finding.confidence)} sure)"
            yield plain(f"{FINDING_LABELS[finding.kind]}: {finding.message}{sureness}", "bold")


def _changes(names: Sequence[str], cells: Sequence[Cell], only_changes: bool = True) -> Text:
    lines = []
    for name, cell in zip(names, cells, strict=True):
        if cell.change or cell.correction or (cell.text and not only_changes):
            sureness = (
                f" ({percentage(cell.confidence)})" if cell.change and cell.confidence is not None else ""
            )
            gold = f" - gold: {cell.correction}" if cell.correction else ""
            style = {action.lower(): style for action, style in _STYLES.items()}.get(cell.change, "")
            lines.append(
                Text.assemble(
                    plain(f"{name}: ", "bold"), plain(cell.text, style), plain(sureness + gold, "dim")
                )
            )
    return Text("\n").join(lines)
