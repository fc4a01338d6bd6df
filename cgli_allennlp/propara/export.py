"""Writes paragraphs in the formats of `cgli export`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.records import index_by_id
from cgli_allennlp.io.tables.spreadsheets import spreadsheet_bytes
from cgli_allennlp.propara.files import read_with_any_text
from cgli_allennlp.propara.formats import change_table, entity_table, leaderboard, sentence_level
from cgli_allennlp.propara.formats.checks import by_id, check_all_or_none_labelled
from cgli_allennlp.propara.types import Paragraph


def export(path: Path, layout: str, suffix: str, names: Path | None = None) -> bytes:
    """Returns the paragraphs at `path` in this `layout`, for a file with this `suffix`.

    `names` is the folder of the sentence-level gold, whose participants' names the official scorer needs.
    """
    paragraphs = read_with_any_text(path)
    with located(path):
        if layout in ("rows", "columns"):
            table = change_table if layout == "rows" else entity_table
            return spreadsheet_bytes(table.to_rows(_for_spreadsheet(paragraphs)), suffix)
        by_id(paragraphs, "predictions")
        if layout == "leaderboard":
            return _lines(leaderboard.to_rows(paragraphs))
        if names:
            from cgli_allennlp.propara.scoring.names import with_gold_names

            paragraphs = with_gold_names(paragraphs, names)
        return _lines(sentence_level.to_rows(paragraphs))


def _for_spreadsheet(paragraphs: list[Paragraph]) -> list[Paragraph]:
    if all(paragraph.id is None for paragraph in paragraphs):
        paragraphs = [replace(paragraph, id=number) for number, paragraph in enumerate(paragraphs, 1)]
    if "" in index_by_id(paragraphs, "paragraph", "predictions"):
        raise InputError('a paragraph has an empty id. Give every paragraph an "id".')
    for paragraph in paragraphs:
        with located(paragraph.label):
            check_all_or_none_labelled(paragraph.entities)
    return paragraphs


def _lines(rows: Iterable[str]) -> bytes:
    return "".join(row + "\n" for row in rows).encode()
