"""Lists the documents in a folder, leaving out what this program has written there."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from cgli_allennlp.documents.document import Failure
from cgli_allennlp.documents.formats import DocumentFormat
from cgli_allennlp.io.errors import InputError

logger = logging.getLogger(__name__)

RECORD_SUFFIXES = {".jsonl", ".ndjson", ".json"}

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|lzma|zst)$")
# An analysis or an error record, a report, a table for the terminal, and each format of findings.
_OWN_OUTPUT = re.compile(
    r'\{"format_version": \d+, .*"(?:sources|error)": '
    r"|<!DOCTYPE html>(?:\n.*){3,6}default-src \'none\'; style-src"
    r"|(?:.*\n){1,6}\s*(?:\u250f\u2501|Step +What happens *\n \u2500)"
    r'|\{"file": .*"rule": |\{\s*"\$schema": "[^"]*sarif|::(?:error|warning|notice) file='
    r"|.*:\d+:\d+: (?:error|warning|suggestion) \[|No findings in \d|No document was checked\."
)
_OPENING_CHARACTERS = 1_000_000


def suffix_of(path: Path) -> str:
    """Returns the suffix that names a file's format, which is before any for its compression."""
    return Path(_COMPRESSED.sub("", path.name.lower())).suffix


def is_read_from(folder: Path, file: Path) -> bool:
    """Says whether a file is among a folder's documents, by its place and its name."""
    folder, file = folder.resolve(), file.resolve()
    is_inside = file.is_relative_to(folder) and not any(map(_is_hidden, file.relative_to(folder).parts))
    return is_inside and suffix_of(file) in _suffixes()


def is_own_output(file: Path) -> bool:
    """Says whether `file` starts as one that this program has written."""
    with suppress(OSError), file.open(encoding="utf-8", errors="replace") as text:
        return _OWN_OUTPUT.match(text.read(_OPENING_CHARACTERS)) is not None
    return False


def is_same_file(file: Path, stream: TextIO) -> bool:
    """Says whether the shell has joined a standard stream to a file."""
    with suppress(OSError, ValueError):
        return file.is_file() and os.path.samestat(file.stat(), os.fstat(stream.fileno()))
    return False


def files_in(folder: Path) -> Iterator[Path | Failure]:
    """Yields a `Failure` for each subfolder that cannot be opened, and then the files, in order of name."""
    errors: list[OSError] = []
    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        files += [Path(parent, name) for name in names if not _is_hidden(name)]
    for error in errors:
        yield Failure(error.filename, f"{error.filename}: {error.strerror}. Check this folder's permissions.")
    # A pipe would block. A file that cannot be examined stays, so that opening it says why.
    files = [file for file in sorted(files) if os.path.isfile(file) or not os.path.exists(file)]  # noqa: PTH110, PTH113
    others = [file for file in files if suffix_of(file) not in _suffixes()]
    files = [file for file in files if suffix_of(file) in _suffixes()]
    outputs = [file for file in files if is_same_file(file, sys.stdout) or is_own_output(file)]
    for group, what in ((others, "files of other kinds"), (outputs, "outputs of this program")):
        if group:
            logger.warning("%s: %d %s are left out, such as %s.", folder, len(group), what, group[0].name)
    if len(files) == len(outputs) and not errors:
        raise InputError(
            f"{folder}: this folder has no {', '.join(sorted(_suffixes()))} file. Name the files."
        )
    left_out = set(outputs)
    yield from (file for file in files if file not in left_out)


def _suffixes() -> set[str]:
    return {*DocumentFormat.by_suffix(), *RECORD_SUFFIXES}


def _is_hidden(name: str) -> bool:
    # Word keeps a "~$" file beside each open document.
    return name.startswith((".", "~$"))
