"""Text files as numbered lines."""

import codecs
import io
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import chardet
from xopen import xopen

from cgli_allennlp.io.errors import InputError, OnError, stop
from cgli_allennlp.io.limits import DATA_FILE_BYTES, LINE_CHARACTERS

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")

# str.splitlines would also split at characters, such as U+2028, that JSON allows in a string.
LINE_END = re.compile(r"\r\n|\r|\n")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY = "this is not a text file. Save it as UTF-8 text."
_NOT_TEXT = "this is not UTF-8 text. Save the file as UTF-8."
_WINDOWS_1252 = "%s is not UTF-8, so it is read as Windows-1252."
# How much of a file that is read line by line shows its encoding.
_SAMPLE_BYTES = 16_000_000
# Stands for bytes that are no character, so that they cost only their own line.
_UNDECODED = "\udcff"
codecs.register_error("cgli_undecoded", lambda error: (_UNDECODED, error.end))


class Line(NamedTuple):
    """Holds one line of a file, with its number from 1."""

    number: int
    text: str
    # Why it has no text, if it cannot be read.
    fault: str = ""


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Returns the lines that are not blank, each with its number, from 1."""
    return [(number, line) for number, line in enumerate(LINE_END.split(text), 1) if line.strip()]


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """Yields a file's bytes, unpacked if it is compressed."""
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer
            if path != STANDARD_INPUT:
                # xopen trusts a name over the content, so it is given a file that has none.
                named = stack.enter_context(path.open("rb"))
                file = stack.enter_context(open(named.fileno(), "rb", _SAMPLE_BYTES, closefd=False))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        # The old LZMA format has no mark by which xopen could know it.
        unpacked: Any = xopen(file, "rb", threads=0, format="xz" if path.suffix == ".lzma" else None)
        if unpacked is file:
            yield file
            return
        try:
            yield stack.enter_context(unpacked)
        except InputError:
            raise
        except Exception:  # Each library that xopen may choose has errors of its own.
            raise InputError(f"{path}: this compressed file is damaged. Get a fresh copy.") from None


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """Yields `path`, or a copy of it if it is a pipe, which can be read only once."""
    if path != STANDARD_INPUT and (path.is_file() or path.is_dir() or not path.exists()):
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "piped-input")
        with opened(path) as file:
            copy.write_bytes(read_bytes(file, path, DATA_FILE_BYTES))
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(path))) from None


def read_bytes(file: io.BufferedReader, source: Path | str, limit: int) -> bytes:
    """Reads a whole file, but no further than the limit, since a small one may unpack to any size."""
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{source}: this is over {limit // 10**6} MB. Split it into smaller files.")
    return data


def read_text(path: Path) -> str:
    """Returns the text of the file at `path`, which may be compressed and need not be in UTF-8."""
    with opened(path) as file:
        data = read_bytes(file, path, DATA_FILE_BYTES)
    return decoded(data, path)


def encoding_of(data: bytes) -> str:
    """Returns UTF-8, UTF-16 or Windows-1252, which is what Windows calls ANSI."""
    # ASCII fits any of them, and what follows it in a stream is likeliest to be UTF-8.
    allowed = ("utf-8",) if data.isascii() else _ENCODINGS
    # A byte order mark settles it, so that one damaged line does not cost the others.
    sample = data[:4] if data.startswith(_BYTE_ORDER_MARKS) else data
    found = chardet.detect(
        sample, max_bytes=len(data) + 1, include_encodings=allowed, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def decoded(data: bytes, source: Path | str) -> str:
    """Returns `data` as text, or refuses it under the name `source` if it is no text."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: {_NOT_TEXT}") from None
    if "\0" in text:
        raise InputError(f"{source}: {_BINARY}")
    if _is_windows(encoding, text):
        logger.warning(_WINDOWS_1252, source)
    return text


def _is_windows(encoding: str, text: str) -> bool:
    return codecs.lookup(encoding).name == "cp1252" and not text.isascii()


def opening(file: io.BufferedReader) -> str:
    """Returns roughly how a file starts. It is left unread, since it may be a pipe."""
    start = file.peek(1024)[: io.DEFAULT_BUFFER_SIZE]
    return start.decode(encoding_of(start), "ignore")


def stream_lines(path: Path, on_error: OnError = stop) -> Iterator[str]:
    """Yields each line with its end, holding only one in memory."""
    return texts_of(path, scan_lines(path), on_error)


def texts_of(source: Path | str, lines: Iterable[Line], on_error: OnError = stop) -> Iterator[str]:
    """Yields the text of each of the `lines`, and passes any fault to `on_error`."""
    for line in lines:
        if line.fault:
            on_error(InputError(f"{source}, line {line.number}: {line.fault}"))
        yield line.text


def scan_lines(path: Path) -> Iterator[Line]:
    """Yields each line of the file at `path` with its number, and its text or its fault."""
    with opened(path) as file:
        yield from lines_of(file, path)


def lines_of(file: io.BufferedReader, source: Path | str) -> Iterator[Line]:
    """Yields each line of an open `file` with its number, and its text or its fault."""
    encoding, has_warned = encoding_of(file.peek(_SAMPLE_BYTES)), False
    stream = io.TextIOWrapper(file, encoding, "cgli_undecoded", newline="")
    try:
        for number, text in enumerate(iter(lambda: stream.readline(LINE_CHARACTERS + 1), ""), 1):
            if number == 1 and "\0" in text:
                raise InputError(f"{source}: {_BINARY}")
            if not has_warned and _is_windows(encoding, text):
                logger.warning(_WINDOWS_1252, source)
                has_warned = True
            if len(text) > LINE_CHARACTERS:
                while text and not text.endswith(("\n", "\r")):
                    text = stream.readline(LINE_CHARACTERS)
                yield Line(number, "", f"this line has over {LINE_CHARACTERS:,} characters. Split it.")
            elif _UNDECODED in text or "\0" in text:
                yield Line(number, "", _NOT_TEXT)
            else:
                yield Line(number, text)
    finally:
        if not file.closed:
            stream.detach()


def first_line(path: Path) -> str:
    """Returns the first line of the file at `path` that is not blank."""
    return next((line for line in stream_lines(path) if line.strip()), "")
