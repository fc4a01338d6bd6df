"""The columns that both spreadsheet layouts know, and the names that people give them."""

from collections.abc import Sequence
from dataclasses import dataclass

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.tables import column_name, trimmed
from cgli_allennlp.io.tables.cells import VERBATIM, cell_text
from cgli_allennlp.io.tables.spreadsheets import Verbatim

_NAMES = {
    "id": "id paraid paragraphid paragraph pid procedure procedureid process processid document documentid",
    "prompt": "prompt title",
    "step": "step sid stepnumber stepno stepid",
    "sentence": "sentence sentences text sentencetext steptext",
    "entity": "entity entities participant participants",
    "action": "action",
    "before": "before from statebefore locationbefore",
    "after": "after to stateafter locationafter",
    "confidence": "confidence",
    "notes": "notes note comments comment remarks remark",
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names.split()}


def column_of(cell: str) -> str | None:
    """Returns the column that a header's `cell` names, or None if it names none that is known."""
    return None if cell.startswith(VERBATIM) else _COLUMNS.get(column_name(cell))


def check_names_differ(cells: Sequence[str]) -> None:
    """Refuses a header whose `cells` name a column twice, since only one of the two could be read."""
    names = [column_name(cell) for cell in cells if column_of(cell) not in (None, "notes")]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f'this header has "{name}" twice. Remove one of those columns, or rename it.')


def as_data(text: str) -> str:
    """Returns `text`, marked if a reader would otherwise take it for a column's name."""
    return Verbatim(text) if column_name(text) in _COLUMNS else text


@dataclass(frozen=True)
class Header:
    """Says where each known column is, and how many columns there are."""

    places: dict[str, int]
    width: int

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Header":
        """Reads a header's `cells`. Of two names for one column, its own wins, and then the earlier."""
        places: dict[str, int] = {}
        for place, cell in sorted(enumerate(cells), key=lambda one: column_name(one[1]) not in _NAMES):
            if column := column_of(cell):
                places.setdefault(column, place)
        return cls(places, len(trimmed(list(cells))))

    def text(self, cells: list[str], column: str) -> str:
        """Returns the text that a row's `cells` have in this `column`, which is empty if there is none."""
        place = self.places.get(column, len(cells))
        return cell_text(cells[place]) if place < len(cells) else ""

    def check_width(self, cells: list[str]) -> None:
        """Refuses a row whose `cells` go on beyond the last column."""
        if (count := len(trimmed(cells))) > self.width:
            raise InputError(
                f"this row has {count} cells, but the header has {self.width}. Name every column, "
                "and put a text that has a comma or another separator in double quotes."
            )
