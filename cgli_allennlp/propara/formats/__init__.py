"""ProPara's file formats, told apart by their content."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import is_json
from cgli_allennlp.io.limits import DATA_FILE_BYTES
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.tables import HEADER_LINES, Row, below_titles, has_number_second, parse_rows
from cgli_allennlp.io.tables.workbooks import is_workbook, workbook_rows
from cgli_allennlp.io.text_files import decoded, opened, read_bytes
from cgli_allennlp.propara.formats import (
    change_table,
    entity_table,
    grid_table,
    json_records,
    leaderboard,
    sentence_level,
)
from cgli_allennlp.propara.formats.columns import Header, check_names_differ, column_of
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.types import Paragraph

__all__ = ["read_paragraphs"]

_LEADERBOARD_COLUMNS = ["step", "entity", "action", "before", "after"]


class Contents(NamedTuple):
    """Holds a file's paragraphs, and says whether it is in the sentence-level scorer's format."""

    paragraphs: list[Paragraph]
    is_sentence_level: bool = False


def read_paragraphs(path: Path | str, *, need_text: bool = False) -> list[Paragraph]:
    """Returns the paragraphs of a file in any ProPara format, or raises `InputError` with all its faults.

    # Parameters

    path : Grids, a spreadsheet, the predictor's inputs or outputs, an official TSV or a leaderboard folder. A
        path such as `labels.xlsx#dev` names a sheet of a workbook.
    need_text : If true, a leaderboard file, which has no text, gets it from the `sentences.tsv` beside it.
    """
    faults = Faults()
    paragraphs = read_contents(path, faults, need_text).paragraphs
    faults.check()
    return paragraphs


def read_contents(source: Path | str, faults: Faults, need_text: bool = False) -> Contents:
    """Reads as `read_paragraphs` does, but adds to `faults` and leaves out the paragraphs that have one."""
    name, sheet = split_selection(source)
    path, words = Path(name), StateWords()
    if path.is_dir():
        path = leaderboard.file_in(path)
    # Read once, since the path may be a pipe.
    with opened(path) as file:
        data = read_bytes(file, path, DATA_FILE_BYTES)
    if is_workbook(data):
        contents = _read_table(path, workbook_rows(path, data, sheet), faults, words)
    elif sheet:
        raise InputError(f'{path}: only a workbook has sheets. Leave out "#{sheet}".')
    elif is_json(text := decoded(data, path)):
        contents = Contents(json_records.read(path, text, faults, words, need_text))
    else:
        contents = _read_table(path, parse_rows(path, text), faults, words)
    words.warn(path)
    paragraphs = [paragraph for paragraph in contents.paragraphs if faults.spare(paragraph.id)]
    if need_text and not all(paragraph.sentences for paragraph in paragraphs):
        paragraphs = leaderboard.with_sentences(path, paragraphs)
    return contents._replace(paragraphs=paragraphs)


def _read_table(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> Contents:
    if not rows:
        raise InputError(f"{path}: the file is empty. Add a paragraph, or check the path.")
    if grid_table.is_grid(rows):
        return Contents(grid_table.read(path, rows, faults, words))
    for index, (number, cells) in enumerate(rows[:HEADER_LINES]):
        if _is_leaderboard_header(cells) or (has_number_second(cells) and len(cells) > 3):
            continue
        header = Header.of(cells)
        for layout in (change_table, entity_table):
            if layout.is_header(header):
                if index == len(rows) - 1:
                    raise InputError(f"{path}, line {number}: no row follows this header. Add a procedure.")
                with located(path, number):
                    check_names_differ(cells)
                    _check_ids_are_named(header, rows[index:])
                return Contents(layout.read(path, rows[index:], faults, words))
    if not any(has_number_second(cells) for _, cells in rows):
        raise InputError(
            f"{path}, line {rows[0][0]}: this row has {len(rows[0][1])} columns, and no known header. "
            "Name the columns id, step, sentence, entity, before and after, or sentence and each entity. "
            "JSON Lines and the official scorers' files are read too."
        )
    rows = below_titles(path, rows, has_number_second)
    if sentence_level.is_sentence_level(rows):
        return Contents(sentence_level.read(path, rows, faults, words), is_sentence_level=True)
    return Contents(leaderboard.read(path, rows, faults, words))


def _is_leaderboard_header(cells: list[str]) -> bool:
    """Its first column is the id under any name, unless it holds a spreadsheet's sentences."""
    first, *rest = map(column_of, cells)
    return first != "sentence" and rest[:5] == _LEADERBOARD_COLUMNS and not any(rest[5:])


def _check_ids_are_named(header: Header, rows: list[Row]) -> None:
    """A sheet with no id is one procedure, so ids under an unknown name would be merged."""
    (_, names), *body = rows
    if "id" in header.places or column_of(names[0]) or not names[0].strip():
        return
    steps = [
        {header.text(cells, "step") for _, cells in run} for _, run in groupby(body, lambda row: row[1][0])
    ]
    if "entity" in header.places and len(steps) > 1 and all("1" in each for each in steps):
        raise InputError(
            f'the steps start again wherever "{names[0].strip()}" changes, and no column is the id. '
            'Name that column "id" if it tells procedures apart, or "notes" if it does not.'
        )
