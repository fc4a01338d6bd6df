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
from cgli_allennlp.io.text_files import LINE_END, read_text, stream_lines

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]
# Cells under their column's name, in lower case and with only its letters and digits.
NamedRow = tuple[int, dict[str, str]]

_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_QUOTED_CELL = re.compile(r'(?<![^\t,;\r\n])"(?:[^"]|""){0,1000}+"(?![^\t,;\r\n])')
_SAMPLE_CHARACTERS = 100_000
# How far down a header may be, under titles and blank rows.
HEADER_LINES = 20


def read_rows(path: Path) -> list[Row]:
    """Returns the rows of the table at `path` that are not empty, each with its line number."""
    return parse_rows(path, read_text(path))


def parse_rows(path: Path, text: str) -> list[Row]:
    """Returns the rows that are not empty, each with its line number. Cells keep their spaces."""
    return [(number, cells) for number, cells in parse_all_rows(path, text) if any(map(str.strip, cells))]


def below_titles(path: Path, rows: list[Row], is_data: Callable[[list[str]], bool]) -> list[Row]:
    """Skips the titles, which have one cell, and headers, which have no digit, above the data."""
    first = next((index for index, (_, cells) in enumerate(rows[:HEADER_LINES]) if is_data(cells)), 0)
    above = [[cell for cell in cells if cell.strip()] for _, cells in rows[:first]]
    if not above or any(len(cells) > 1 and re.search(r"\d", "".join(cells)) for cells in above):
        return rows
    logger.warning("%s: what is above line %d is taken for a title or a header.", path, rows[first][0])
    return rows[first:]


def has_number_second(cells: list[str]) -> bool:
    """Says whether the second of the `cells` starts with a digit, as a step's number does."""
    return len(cells) > 1 and cells[1].strip()[:1].isdigit()


def parse_all_rows(path: Path, text: str) -> list[Row]:
    """Returns every row in the `text` of the table at `path`, each with its line number."""
    separator = _separator(text)
    rows = list(_rows(path, io.StringIO(text, newline=""), separator))
    if separator != "\t" or '"' not in text or _is_rectangular(rows):
        return rows
    # A spreadsheet quotes a cell that has a tab or a line break. One that seems to have both is more
    # likely a quotation mark that has swallowed some rows.
    with suppress(InputError):
        quoted = list(_rows(path, io.StringIO(text, newline=""), separator, quoted=True, strict=True))
        has_swallowed = any("\t" in cell and "\n" in cell for _, cells in quoted for cell in cells)
        if _is_rectangular(quoted) or not has_swallowed:
            return quoted
    return rows


def _is_rectangular(rows: list[Row]) -> bool:
    return len({len(cells) for _, cells in rows if cells}) == 1


def _separator(text: str) -> str:
    """Returns the one that most lines have. `csv.Sniffer` finds none in ProPara's own ragged files."""
    sample = _QUOTED_CELL.sub("", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in LINE_END.split(sample) if line]
    spread = {mark: (sum(mark in line for line in lines), sample.count(mark)) for mark in "\t;,"}
    other = max(";,", key=spread.__getitem__)
    (tab_lines, tabs), (other_lines, others) = spread["\t"], spread[other]
    return "\t" if tab_lines >= other_lines or (2 * tab_lines > len(lines) and tabs >= others) else other


def column_name(cell: str) -> str:
    """Returns a header's `cell` in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", cell).lower()


def named_rows(path: Path, text: str, known: Collection[str], on_error: OnError = stop) -> list[NamedRow]:
    """Returns each row's cells by column. The header is the first row that names a `known` column.

    A row that does not fit it goes to `on_error`, and keeps its place in the list with no cells.
    """

    def parsed(quoted: bool) -> tuple[list[NamedRow], list[InputError]]:
        errors: list[InputError] = []
        return list(_named(path, io.StringIO(text, newline=""), known, quoted, errors.append)), errors

    def fitting(rows: list[NamedRow]) -> int:
        return sum(bool(cells) for _, cells in rows)

    rows, errors = parsed(quoted=False)
    # Rows that do not fit the header may have quoted tabs or line ends. A stray quotation mark loses rows.
    with suppress(InputError):
        if (
            errors
            and fitting((other := parsed(quoted=True))[0]) >= fitting(rows)
            and len(other[1]) < len(errors)
        ):
            rows, errors = other
    for error in errors:
        on_error(error)
    return rows


def stream_named_rows(path: Path, known: Collection[str], on_error: OnError = stop) -> Iterator[NamedRow]:
    """Yields each row's cells by column, without reading the whole file at `path` first."""
    return (row for row in _named(path, stream_lines(path, on_error), known, on_error=on_error) if row[1])


def _named(
    path: Path, lines: Iterator[str], known: Collection[str], quoted: bool = False, on_error: OnError = stop
) -> Iterator[NamedRow]:
    top = list(islice(lines, HEADER_LINES))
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
            yield number, {}
        else:
            yield number, dict(zip(names, cells, strict=False))


def _header(line: str) -> tuple[str, list[str]]:
    separator = _separator(line)
    return separator, list(map(column_name, line.split(separator)))


def _rows(
    path: Path,
    lines: Iterable[str],
    separator: str,
    offset: int = 0,
    quoted: bool = False,
    strict: bool = False,
) -> Iterator[Row]:
    # Most TSV files have no quoting, and a sentence may open with a quotation mark.
    plain = separator == "\t" and not quoted
    reader = csv.reader(
        lines, delimiter=separator, quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL, strict=strict
    )
    number = offset + 1
    try:
        for cells in reader:
            yield number, list(map(_unquote, cells)) if plain else cells
            number = offset + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}. Check this row's quotes.") from None


def _unquote(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def trimmed(cells: list[str]) -> list[str]:
    """Returns the `cells` without the empty ones with which a spreadsheet pads a row."""
    return cells[: max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)]


def step_number(cell: str) -> int:
    """Returns the step's number in `cell`, which counts from 1."""
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}(\.0*)?", cell.strip()):
        raise InputError(f'the step is "{cell}". Write a whole number, from 1.')
    return int(float(cell))
