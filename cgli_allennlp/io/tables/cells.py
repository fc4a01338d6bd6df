"""Keeps text as text on its way through a spreadsheet program.

One leading apostrophe guards what such a program would turn into a formula, a number or a date.
Two mean that the rest is to be taken exactly as it stands.
"""

import re

from cgli_allennlp.io.errors import InputError

VERBATIM = "''"

_ERROR = re.compile(r"#(NAME\?|N/A|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC|ERROR)!)|Err:5\d\d")
# A lone "-" is a state, and no spreadsheet takes it for a formula.
_FORMULA = re.compile(r"[=+@]|-.", re.DOTALL)
# These come back from a spreadsheet as they went in.
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_WORD_OF_A_VALUE = re.compile(
    r"[etz]|[ap]m?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
)


class DamagedCell(str):
    """Stands for a workbook's cell that has lost its text. It is the message that says why."""


def cell_text(cell: str) -> str:
    """Returns the text that `cell` stands for, and refuses one that a spreadsheet has damaged."""
    check_cell(cell)
    if cell.startswith(VERBATIM):
        return cell.removeprefix(VERBATIM)
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _would_change(cell[1:]) else cell


def check_cell(cell: str) -> None:
    """Refuses a `cell` that holds a spreadsheet's error, or a value in place of the text that was typed."""
    if isinstance(cell, DamagedCell):
        raise InputError(f"{cell} Format the cell as text, and type it again.")
    if is_error(cell):
        raise InputError(
            f'"{cell.strip()}" is a spreadsheet\'s error, which text that starts with =, + or - can cause. '
            "Format the cell as text, and type it again."
        )


def is_error(cell: str) -> bool:
    """Says whether `cell` is a spreadsheet's error value, such as #NAME?."""
    return bool(_ERROR.fullmatch(cell.strip()))


def text_cell(text: str, is_typed: bool) -> str:
    """Returns the cell that `cell_text` reads as `text`. A workbook `is_typed`, so it needs fewer guards."""
    if is_error(text) or (_would_change(text) and not is_typed and text == text.strip()):
        return f"'{text}" if text == text.strip() else VERBATIM + text
    return text if cell_text(text) == text else VERBATIM + text


def _would_change(text: str) -> bool:
    if _FORMULA.match(text) or is_error(text) or text.lower() in ("true", "false"):
        return True
    if text.startswith("'") or _WHOLE_NUMBER.fullmatch(text) or not re.search(r"\d", text):
        return False
    if re.match(r"(?i)[aeptz]m?[\W\d]", text):
        # An id such as "p1" has a letter that only counts after a number.
        return False
    return all(map(_WORD_OF_A_VALUE.fullmatch, re.findall(r"[^\W\d_]+", text.lower())))
