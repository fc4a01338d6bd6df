"""ProPara's own grids as tables: a block of rows per paragraph, with a column per participant."""

import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import Row, below_titles, trimmed
from cgli_allennlp.io.tables.cells import check_cell, is_error
from cgli_allennlp.propara.formats.checks import labelled_entity
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.passage import check_text

_FIRST_PARTICIPANT = 3
_HEADER = ["SID", "PARTICIPANTS"]


def is_grid(rows: list[Row]) -> bool:
    """Says whether the `rows` are in this layout, even if its headers are misspelt."""
    return any(_labels(cells) == _HEADER or _labels(cells) == ["STATE1", ""] for _, cells in rows)


def read(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> list[Paragraph]:
    """Returns a paragraph for each block of the `rows`, and adds the faulty ones to `faults`."""
    blocks: list[list[Row]] = []
    for number, cells in below_titles(path, rows, _starts_block):
        if _starts_block(cells) or not blocks:
            blocks.append([])
        blocks[-1].append((number, cells))
    paragraphs = []
    for block in blocks:
        with faults.of(block[0][1][0].strip()):
            paragraphs.append(_paragraph(path, block, words))
    return paragraphs


def _labels(cells: list[str]) -> list[str]:
    return [cell.strip().upper() for cell in [*cells, "", ""][1:_FIRST_PARTICIPANT]]


def _starts_block(cells: list[str]) -> bool:
    kind, text = _labels(cells)
    return kind == _HEADER[0] or (text == _HEADER[1] and not kind.startswith("EVENT"))


def _paragraph(path: Path, block: list[Row], words: StateWords) -> Paragraph:
    (first_line, header), *body = block
    with located(path, first_line):
        if _labels(header) != _HEADER:
            raise InputError(
                f'this header has "{", ".join(header[1:_FIRST_PARTICIPANT])}" after the id. '
                'Start each paragraph with a row of its id, "SID", "PARTICIPANTS" and their names.'
            )
        identifier, names = header[0].strip(), _participant_cells(header)
    prompt, sentences, state_rows = "", list[str](), list[tuple[str, ...]]()
    for number, cells in body:
        owner, kind, text = (cell.strip() for cell in [*cells, "", ""][:_FIRST_PARTICIPANT])
        expects_state = len(state_rows) == len(sentences)
        expected = f"state{len(state_rows) + 1}" if expects_state else f"event{len(sentences) + 1}"
        with located(path, number):
            if owner != identifier:
                raise InputError(f'this row of "{owner}" is in paragraph "{identifier}". Correct its id.')
            if labelled_prompt := re.match(r"(?is)prompt:(.*)", text if not kind else ""):
                _check_whole(cells)
                prompt = labelled_prompt[1].strip()
            elif kind.lower() != expected:
                raise InputError(f'"{expected}" should come next, not "{kind}". Add or renumber the row.')
            elif expects_state:
                state_rows.append(_states(cells, len(names)))
            else:
                _check_whole(cells)
                sentences.append(text)
    with located(path, first_line):
        check_text(tuple(sentences), names)
        entities = tuple(
            words.entity(labelled_entity(name, tuple(row[column] for row in state_rows), len(sentences)))
            for column, name in enumerate(names)
        )
    return Paragraph(identifier, tuple(sentences), entities, prompt)


def _check_whole(cells: list[str]) -> None:
    for cell in cells[:_FIRST_PARTICIPANT]:
        check_cell(cell)
    # The data set rules off its prompts with "-=====", which a spreadsheet may turn into an error.
    if rest := [cell for cell in cells[_FIRST_PARTICIPANT:] if re.search(r"\w", cell) and not is_error(cell)]:
        raise InputError(
            f'the text goes on in another cell, with "{rest[0].strip()}". '
            "Put a text that has a comma or another separator in double quotes."
        )


def _states(cells: list[str], count: int) -> tuple[str, ...]:
    states = _participant_cells(cells)
    if len(states) != count or not all(map(str.strip, states)):
        raise InputError(f'this row needs {count} states. Give each participant a place, "?" or "-".')
    return states


def _participant_cells(cells: list[str]) -> tuple[str, ...]:
    for cell in cells[_FIRST_PARTICIPANT:]:
        check_cell(cell)
    return tuple(trimmed(cells[_FIRST_PARTICIPANT:]))
