"""Text files as numbered lines."""

import codecs
import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import LINE_CHARACTERS

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")

# str.splitlines would also split at characters, such as U+2028, that JSON allows in a string.
LINE_END = re.compile(r"\r\n|\r|\n")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number, from 1."""
    return [(number, line) for number, line in enumerate(LINE_END.split(text), 1) if line.strip()]


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    with file:
        yield file


def read_text(path: Path) -> str:
    with opened(path) as file:
        return decoded(file.read(), path)


def decoded(data: bytes, source: Path | str) -> str:
    """UTF-8, UTF-16 with its byte order mark, or else Windows-1252, which is what Windows calls ANSI."""
    is_utf16 = data.startswith(_UTF16_MARKS)
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        # Text that is partly UTF-8 is damaged, and no other encoding would read it right.
        if (
            is_utf16
            or not data.decode("utf-8", "ignore").isascii()
            or "\ufffd" in (text := data.decode("cp1252", "replace"))
        ):
            raise InputError(
                f"{source}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
            ) from None
        if "\0" not in text:
            logger.warning("%s is not UTF-8, so it is read as Windows-1252.", source)
    if "\0" in text:
        raise InputError(f"{source}: this is not a text file. Save it as UTF-8 text.")
    return text


def stream_lines(path: Path) -> Iterator[str]:
    """Each line with its end, holding only one in memory."""
    with opened(path) as file:
        buffered = cast(io.BufferedReader, file)
        is_utf16 = buffered.peek(2).startswith(_UTF16_MARKS)
        # Latin-1 passes bytes through, so that each line can be decoded as a whole file would be.
        text = io.TextIOWrapper(buffered, "utf-16" if is_utf16 else "latin-1", "replace", newline="")
        try:
            for number, line in enumerate(iter(lambda: text.readline(LINE_CHARACTERS + 1), ""), 1):
                if len(line) > LINE_CHARACTERS:
                    raise InputError(
                        f"{path}, line {number}: this line has over {LINE_CHARACTERS:,} characters. Split it."
                    )
                yield line if is_utf16 else _decoded_line(line.encode("latin-1"), path, number)
        finally:
            if not file.closed:
                text.detach()


def _decoded_line(data: bytes, path: Path, number: int) -> str:
    try:
        return decoded(data, f"{path}, line {number}")
    except InputError:
        raise InputError(f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8.") from None


def first_line(path: Path) -> str:
    return next((line for line in stream_lines(path) if line.strip()), "")
