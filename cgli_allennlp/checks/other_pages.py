"""Tells the files of a repository that hold no procedure, by their names or their first lines."""

import os
import re
from pathlib import Path

from cgli_allennlp.checks.config import absolute
from cgli_allennlp.documents.folders import RECORD_SUFFIXES, suffix_of
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import encoding_of, opened

_ABOUT_THE_PROJECT = re.compile(
    r"(?:changelog|changes|contributing|contributors|authors|code.of.conduct|security|notice|copying)(?:\..*)?"
    r"|licen[cs]e(?:-(?:mit|apache|[al]?gpl|bsd|cc).*|\..*)?"
    r"|(?:requirements.*|.*-requirements|constraints|robots|cmakelists)\.txt"
)
_INSTALLED = re.compile(r"node_modules|venv|site-packages|.*\.egg-info")
_DOCUMENT_KEY = re.compile(r'"(?:text|sentences|sentence_texts|@type|@graph)"\s*:')
_OPENING_BYTES = 1_000_000


def is_other_page(file: Path, top: Path) -> bool:
    """Says whether a file under the folder `top` can be passed over without being read as a document."""
    file, top = absolute(file), absolute(top)
    folders = file.relative_to(top).parts[:-1] if file.is_relative_to(top) else ()
    if _ABOUT_THE_PROJECT.fullmatch(file.name.lower()) or any(map(_INSTALLED.fullmatch, folders)):
        return True
    # Further down, a README is often the procedure itself, in a folder with its pictures.
    if file.name.lower().partition(".")[0] == "readme":
        return file.parent == top or os.path.lexists(file.parent / ".git")
    return suffix_of(file) in RECORD_SUFFIXES and _is_other_json(file)


def _is_other_json(file: Path) -> bool:
    try:
        with opened(file) as stream:
            start = stream.read(_OPENING_BYTES)
    except InputError:
        # Reading it as a document will report the fault.
        return False
    return not _DOCUMENT_KEY.search(start.decode(encoding_of(start), "ignore"))
