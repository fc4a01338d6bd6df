"""Reads wikiHowToImprove's `wikiHow_revisions_corpus.txt`, which has one edit of one sentence in each row."""

from collections.abc import Iterator
from pathlib import Path

from cgli_allennlp.io.errors import InputError, OnError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.text_files import first_line, stream_lines

_COLUMNS = ("article", "revision group", "sentence", "next version")
# The second column says whether a row is a sentence's first edit, or a later one.
_FIRST, _LATER = "Begin", "Inside"


def is_revision_corpus(path: Path) -> bool:
    """Tells it by its first row, since it has no header."""
    try:
        cells = first_line(path).split("\t")
    except InputError:
        # Whatever reads the file next will say what is wrong with it.
        return False
    return len(cells) == len(_COLUMNS) and (cells[0].endswith(".txt") or cells[1].startswith(f"{_FIRST}_"))


def sentence_pairs(path: Path, on_error: OnError) -> Iterator[tuple[int, JsonObject]]:
    """Yields each sentence's first and last versions, as the paper takes them, with its first line."""
    start, pair = 0, dict[str, str]()
    for number, line in enumerate(stream_lines(path, on_error), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) == len(_COLUMNS):
            article, group, original, revised = cells
            is_later = group.startswith(_LATER) or (
                original == pair.get("revised") and not group.startswith(_FIRST)
            )
            if is_later and article == pair.get("article"):
                pair["revised"] = revised
                continue
        # A row that cannot be read ends the sentence too, or another's edits could be taken for its own.
        if pair:
            yield start, pair
        start, pair = number, {}
        if len(cells) == len(_COLUMNS):
            pair = {"article": article, "original": original, "revised": revised}
        elif line.strip():
            cause = f"this row has {len(cells)} cells, and needs {len(_COLUMNS)}: {', '.join(_COLUMNS)}"
            on_error(InputError(f"{path}, line {number}: {cause}. Check its tabs."))
    if pair:
        yield start, pair
