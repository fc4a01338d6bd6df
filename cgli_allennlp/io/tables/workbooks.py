"""Reads and writes Excel's .xlsx files."""

import datetime
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import FILE_BYTES
from cgli_allennlp.io.tables.cells import DamagedCell

logger = logging.getLogger(__name__)

_CELL_CHARACTERS = 32_767
_WIDEST_COLUMN = 70
# What XML cannot hold, and what would be taken for the code of such a character.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_UNREADABLE = "this is not a whole .xlsx file. Save it again as .xlsx with no password, or as CSV."


def is_workbook(data: bytes) -> bool:
    """Says whether `data` starts as an .xlsx file does, or as the older .xls does."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_rows(path: Path, data: bytes, sheet: str = "") -> list[tuple[int, list[str]]]:
    """Returns the numbered rows that are not empty, from the named `sheet` or else the first that has any."""
    try:
        sheets = _sheets(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception:  # The zip, XML and workbook layers each have errors of their own.
        raise InputError(f"{path}: {_UNREADABLE}") from None
    if sheet and sheet not in sheets:
        raise InputError(f'{path}: no sheet "{sheet}" has rows. Choose from: {", ".join(sheets)}.')
    chosen = sheet or next(iter(sheets), "")
    if not sheet and len(sheets) > 1:
        logger.warning(
            '%s: only the sheet "%s" is read. For another, write "%s#%s".',
            path,
            chosen,
            path,
            list(sheets)[1],
        )
    return sheets.get(chosen, [])


def workbook_bytes(rows: Sequence[Sequence[str | float]]) -> bytes:
    """Returns a workbook of these `rows`, in which every string stays text, also when it is edited."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            if isinstance(value, str):
                _set_text(cell, value)
            else:
                cell.value = value
            size = sheet.column_dimensions[cell.column_letter]
            size.width = max(size.width, min(len(str(value)) + 2, _WIDEST_COLUMN))
    if all(map(any, rows)):
        # One table has one header, which should stay in sight.
        sheet.freeze_panes = "A2"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _set_text(cell: Any, text: str) -> None:
    coded = _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(coded) > _CELL_CHARACTERS:
        raise InputError(f"a cell of a workbook holds at most {_CELL_CHARACTERS:,} characters. Write CSV.")
    cell.number_format = "@"
    if text:
        cell.value = coded
        # openpyxl takes a string that starts with "=" for a formula.
        cell.data_type = "s"


def _sheets(data: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    from openpyxl import load_workbook

    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > FILE_BYTES:
        raise InputError(f"this unpacks to over {FILE_BYTES // 10**6} MB. Save it as CSV.")
    # openpyxl warns of styles and extensions that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        values, formulas = (
            load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
        )
        shown_first = sorted(values.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        sheets = {sheet.title: _rows(sheet, formulas[sheet.title]) for sheet in shown_first}
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(values: Any, formulas: Any) -> list[tuple[int, list[str]]]:
    # Some programs state a wrong size, at which reading would stop.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = (list(map(_text, *pair)) for pair in zip(values.rows, formulas.rows, strict=True))
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(map(str.strip, cells))]


def _text(cell: Any, source: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        is_lost = source.data_type == "f" and cell.data_type == "n"
        return DamagedCell(f"cell {source.coordinate} is a formula with no saved value.") if is_lost else ""
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DamagedCell(f"the spreadsheet has made a date or a time of cell {cell.coordinate} ({value}).")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{100 * value:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    return str(unescape(value))
