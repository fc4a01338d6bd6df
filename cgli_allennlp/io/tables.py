"""Tables separated by tabs, commas or semicolons."""

import csv
import io
import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from cgli_allennlp.io.errors import InputError, OnError, stop
from cgli_allennlp.io.text_files import read_text, stream_lines

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]
# Cells under their column's name, in lower case and with only its letters and digits.
NamedRow = tuple[int, dict[str, str]]

_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
# How far down a header may be, under titles and blank rows.
_HEADER_LINES = 20


def read_rows(path: Path) -> list[Row]:
    return parse_rows(path, read_text(path))


def parse_rows(path: Path, text: str) -> list[Row]:
    """The rows that are not empty, each with its line number. Cells keep their spaces."""
    return [(number, cells) for number, cells in parse_all_rows(path, text) if any(map(str.strip, cells))]


def below_titles(path: Path, rows: list[Row], is_data: Callable[[list[str]], bool]) -> list[Row]:
    """For a table that needs no header. A title has one cell, and a header has no digit."""
    first = next((index for index, (_, cells) in enumerate(rows[:_HEADER_LINES]) if is_data(cells)), 0)
    above = [[cell for cell in cells if cell.strip()] for _, cells in rows[:first]]
    if not above or any(len(cells) > 1 and re.search(r"\d", "".join(cells)) for cells in above):
        return rows
    logger.warning("%s: what is above line %d is taken for a title or a header.", path, rows[first][0])
    return rows[first:]


def has_number_second(cells: list[str]) -> bool:
    return len(cells) > 1 and cells[1].strip()[:1].isdigit()


def parse_all_rows(path: Path, text: str) -> list[Row]:
    # Our tables start with an id, so the first separator after a digit is the real one.
    first = re.search(r'^"?\d+"?([,;])', text, re.MULTILINE) or re.search(r"([,;])", text)
    separator = "\t" if "\t" in text or first is None else first[1]
    return list(_rows(path, io.StringIO(text, newline=""), separator))


def named_rows(path: Path, text: str, known: Collection[str]) -> list[NamedRow]:
    """The header is the first row that names one of the `known` columns."""
    try:
        return list(_named(path, io.StringIO(text, newline=""), known))
    except InputError as error:
        # Rows that do not fit the header may have quoted tabs or line ends.
        with suppress(InputError):
            return list(_named(path, io.StringIO(text, newline=""), known, quoted=True))
        raise error


def stream_named_rows(path: Path, known: Collection[str], on_error: OnError = stop) -> Iterator[NamedRow]:
    return _named(path, stream_lines(path, on_error), known, on_error=on_error)


def _named(
    path: Path, lines: Iterator[str], known: Collection[str], quoted: bool = False, on_error: OnError = stop
) -> Iterator[NamedRow]:
    top = list(islice(lines, _HEADER_LINES))
    skipped = next((index for index, line in enumerate(top) if set(_header(line)[1]) & set(known)), None)
    if skipped is None:
        raise InputError(f"{path}: no header names a column {' or '.join(known)}. Add the header row.")
    separator, names = _header(top[skipped])
    width = max(index for index, name in enumerate(names, 1) if name)
    for number, cells in _rows(path, chain(top[skipped + 1 :], lines), separator, skipped + 1, quoted):
        if not any(map(str.strip, cells)):
            continue
        if len(cells) < width or any(map(str.strip, cells[len(names) :])):
            cause = f"this row has {len(cells)} cells, but the header has {width}"
            on_error(InputError(f"{path}, line {number}: {cause}. Check its separators and quotes."))
        else:
            yield number, dict(zip(names, cells, strict=False))


def _header(line: str) -> tuple[str, list[str]]:
    separator = max("\t,;", key=line.count)
    return separator, [re.sub(r"[\W_]", "", cell).lower() for cell in line.split(separator)]


def _rows(
    path: Path, lines: Iterable[str], separator: str, offset: int = 0, quoted: bool = False
) -> Iterator[Row]:
    # Most TSV files have no quoting, and a sentence may open with a quotation mark.
    plain = separator == "\t" and not quoted
    reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL)
    try:
        for cells in reader:
            yield reader.line_num + offset, list(map(_unquote, cells)) if plain else cells
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num + offset}: {error}. Check this row's quotes."
        ) from None


def _unquote(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def step_number(cell: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}(\.0*)?", cell.strip()):
        raise InputError(f'the step is "{cell}". Write a whole number, from 1.')
    return int(float(cell))
