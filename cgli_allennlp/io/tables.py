"""Tables separated by tabs, commas or semicolons."""

import csv
import io
import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text

Row = tuple[int, list[str]]

_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_rows(path: Path) -> list[Row]:
    return parse_rows(path, read_text(path))


def parse_rows(path: Path, text: str) -> list[Row]:
    """The rows that are not empty, each with its line number. Cells keep their spaces."""
    return [(number, cells) for number, cells in parse_all_rows(path, text) if any(map(str.strip, cells))]


def parse_all_rows(path: Path, text: str) -> list[Row]:
    # Our tables start with an id, so the first separator in the file is the real one.
    first = re.search(r"[,;]", text)
    separator = "\t" if "\t" in text or first is None else first.group()
    # The data sets' TSV files have no quoting, and a sentence may open with a quotation mark.
    tabs = separator == "\t"
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL,
    )
    try:
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check this row's quotes.") from None
    return [(number, list(map(_unquote, cells))) for number, cells in rows] if tabs else rows


def _unquote(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def step_number(cell: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", cell.strip()):
        raise InputError(f'the step is "{cell}". Write a whole number, from 1.')
    return int(cell)
