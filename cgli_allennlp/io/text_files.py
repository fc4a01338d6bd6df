"""Text files as numbered lines."""

import codecs
import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError

# str.splitlines would also split at characters, such as U+2028, that JSON allows in a string.
_LINE_END = re.compile(r"\r\n|\r|\n")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number, from 1."""
    return [(number, line) for number, line in enumerate(_LINE_END.split(text), 1) if line.strip()]


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save it as UTF-8 text.")
    return text
