"""Lists the documents in a folder, leaving out what this program has written there."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO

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


class Listing(NamedTuple):
    """Holds what is in a folder at any depth, in order of name, without hidden files and our own outputs."""

    documents: list[Path]
    # Files that no format reads, and pipes, which would block.
    others: list[Path]
    # One for each subfolder that cannot be opened.
    failures: list[Failure]


def list_folder(folder: Path) -> Listing:
    """Follows links to folders. Raises `InputError` for a folder that has no document."""
    errors: list[OSError] = []
    files = sorted(_walk(folder, errors))
    # A file that cannot be examined stays, so that opening it says why.
    pipes = {file for file in files if os.path.exists(file) and not os.path.isfile(file)}  # noqa: PTH110, PTH113
    others = {file for file in files if suffix_of(file) not in _suffixes()} | pipes
    outputs = {
        file
        for file in files
        if is_same_file(file, sys.stdout) or (file not in others and is_own_output(file))
    }
    if outputs:
        logger.warning(
            "%s: %d outputs of this program are left out, such as %s.",
            folder,
            len(outputs),
            min(outputs).name,
        )
    documents = [file for file in files if file not in others and file not in outputs]
    if not documents and not errors:
        raise InputError(
            f"{folder}: this folder has no {', '.join(sorted(_suffixes()))} file. Name the files."
        )
    failures = [
        Failure(name, f"{name}: {error.strerror}. Check this folder's permissions.")
        for error in errors
        for name in [readable_name(error.filename)]
    ]
    return Listing(documents, sorted(others - outputs), failures)


def files_in(folder: Path) -> Iterator[Path | Failure]:
    """Yields a `Failure` for each subfolder that cannot be opened, and then the documents."""
    documents, others, failures = list_folder(folder)
    if others:
        logger.warning(
            "%s: %d files of other kinds are left out, such as %s.", folder, len(others), others[0].name
        )
    yield from failures
    yield from documents


def readable_name(name: str) -> str:
    """Replaces the bytes of a file's name that are not UTF-8, which no output could hold."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _walk(top: Path, errors: list[OSError]) -> Iterator[Path]:
    """Visits each folder once, so that links may loop, and by its own name if it has one here."""
    roots = [top]
    seen: set[str] = set()
    for root in roots:
        for parent, folders, names in os.walk(root, onerror=errors.append):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not _is_hidden(name))
            roots += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
            yield from (Path(parent, name) for name in names if not _is_hidden(name))


def _suffixes() -> set[str]:
    return {*DocumentFormat.by_suffix(), *RECORD_SUFFIXES}


def _is_hidden(name: str) -> bool:
    # Word keeps a "~$" file beside each open document.
    return name.startswith((".", "~$"))
