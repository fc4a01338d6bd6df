"""A paragraph's grid as a table in the terminal."""

import re

from rich.table import Table
from rich.text import Text

from cgli_allennlp.propara.types import Action, Change, Paragraph

LEGEND = '"-" does not exist, and "?" is somewhere unknown.'

_STYLES = {Action.CREATE: "green", Action.MOVE: "blue", Action.DESTROY: "red"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def grid_table(paragraph: Paragraph) -> Table:
    title = ": ".join(str(part) for part in (paragraph.id, paragraph.prompt) if part not in (None, ""))
    table = Table(title=_plain(title), caption=LEGEND, show_lines=True)
    for heading in ("Step", *(entity.name for entity in paragraph.entities)):
        table.add_column(_plain(heading), overflow="fold")
    table.add_row("At the start", *(_plain(entity.states[0]) for entity in paragraph.entities))
    for step, sentence in enumerate(paragraph.sentences):
        cells = (_cell(entity.changes[step]) for entity in paragraph.entities)
        table.add_row(_plain(f"{step + 1}. {sentence}"), *cells)
    return table


def _cell(change: Change) -> Text:
    if change.action == Action.NONE:
        return _plain(change.after, "dim")
    action = Text(change.action, _STYLES[change.action])
    return action if change.action == Action.DESTROY else Text("\n").join([action, _plain(change.after)])


def _plain(text: str, style: str = "") -> Text:
    """Users' text is neither Rich's markup nor the terminal's."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)
