"""Text files as numbered lines."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cgli_allennlp.io.errors import InputError, OnError, stop
from cgli_allennlp.io.limits import LINE_CHARACTERS

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")

# str.splitlines would also split at characters, such as U+2028, that JSON allows in a string.
LINE_END = re.compile(r"\r\n|\r|\n")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ|\]\0\0": lzma.open,
}
_BINARY = "this is not a text file. Save it as UTF-8 text."
_NOT_TEXT = "this is not UTF-8 text. Save the file as UTF-8."
_WINDOWS_1252 = "%s is not UTF-8, so it is read as Windows-1252."


class Line(NamedTuple):
    number: int
    text: str
    # Why it has no text, if it cannot be read.
    fault: str = ""


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number, from 1."""
    return [(number, line) for number, line in enumerate(LINE_END.split(text), 1) if line.strip()]


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """Its bytes, unpacked if it is compressed."""
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        unpack = next((way for mark, way in _DECOMPRESSORS.items() if re.match(mark, file.peek(10))), None)
        if unpack is None:
            yield file
            return
        try:
            yield stack.enter_context(unpack(file))
        except (OSError, EOFError, zlib.error, lzma.LZMAError):
            raise InputError(f"{path}: this compressed file is damaged. Get a fresh copy.") from None


def read_text(path: Path) -> str:
    with opened(path) as file:
        return decoded(file.read(), path)


def decoded(data: bytes, source: Path | str) -> str:
    """UTF-8, UTF-16 with its byte order mark, or else Windows-1252, which is what Windows calls ANSI."""
    try:
        text, is_windows = _decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: {_NOT_TEXT}") from None
    if "\0" in text:
        raise InputError(f"{source}: {_BINARY}")
    if is_windows:
        logger.warning(_WINDOWS_1252, source)
    return text


def _decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether it is in Windows-1252."""
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16"), False
    try:
        return data.decode("utf-8-sig"), False
    except UnicodeDecodeError:
        # Text that is partly UTF-8 is damaged, and no other encoding would read it right.
        if not data.decode("utf-8", "ignore").isascii():
            raise
        return data.decode("cp1252"), True


def opening(file: io.BufferedReader) -> str:
    """Roughly how a file starts. It is left unread, since it may be a pipe."""
    start = file.peek(1024)
    return start.decode("utf-16" if start.startswith(_UTF16_MARKS) else "utf-8-sig", "ignore")


def stream_lines(path: Path, on_error: OnError = stop) -> Iterator[str]:
    """Each line with its end, holding only one in memory."""
    return texts_of(path, scan_lines(path), on_error)


def texts_of(source: Path | str, lines: Iterable[Line], on_error: OnError = stop) -> Iterator[str]:
    for line in lines:
        if line.fault:
            on_error(InputError(f"{source}, line {line.number}: {line.fault}"))
        yield line.text


def scan_lines(path: Path) -> Iterator[Line]:
    """Each line with its number, and its text or its fault."""
    with opened(path) as file:
        yield from lines_of(file, path)


def lines_of(file: io.BufferedReader, source: Path | str) -> Iterator[Line]:
    is_utf16, has_warned, number = file.peek(2).startswith(_UTF16_MARKS), False, 0
    # Latin-1 passes bytes through, so that each line can be decoded as a whole file would be.
    stream = io.TextIOWrapper(file, "utf-16" if is_utf16 else "latin-1", "surrogatepass", newline="")
    try:
        for number, raw in enumerate(iter(lambda: stream.readline(LINE_CHARACTERS + 1), ""), 1):
            if len(raw) > LINE_CHARACTERS:
                while raw and not raw.endswith(("\n", "\r")):
                    raw = stream.readline(LINE_CHARACTERS)
                yield Line(number, "", f"this line has over {LINE_CHARACTERS:,} characters. Split it.")
                continue
            try:
                text, is_windows = _decode(raw.encode("utf-8" if is_utf16 else "latin-1"))
            except UnicodeError:
                text = None
            if number == 1 and "\0" in raw:
                raise InputError(f"{source}: {_BINARY}")
            if text is None or "\0" in text:
                yield Line(number, "", _NOT_TEXT)
                continue
            if is_windows and not has_warned:
                logger.warning(_WINDOWS_1252, f"{source}, line {number}")
                has_warned = True
            yield Line(number, text)
    except UnicodeDecodeError:
        yield Line(number + 1, "", "the file ends in the middle of a character. Copy it again.")
    finally:
        if not file.closed:
            stream.detach()


def first_line(path: Path) -> str:
    return next((line for line in stream_lines(path) if line.strip()), "")
