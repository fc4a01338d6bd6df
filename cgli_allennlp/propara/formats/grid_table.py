"""Grids as tables: a block of rows per paragraph, with a column per participant."""

import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.tables import Row, below_titles
from cgli_allennlp.propara.formats.checks import labelled_entity
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.passage import check_text

_TEXT_COLUMN = 2
_FIRST_PARTICIPANT = 3


def starts_block(cells: list[str]) -> bool:
    return [cell.strip().upper() for cell in cells[1:_FIRST_PARTICIPANT]] == ["SID", "PARTICIPANTS"]


def read(path: Path, rows: list[Row]) -> list[Paragraph]:
    blocks: list[list[Row]] = []
    for number, cells in below_titles(path, rows, starts_block):
        if starts_block(cells):
            blocks.append([])
        elif not blocks:
            raise InputError(f"{path}, line {number}: this row is above the first PARTICIPANTS. Remove it.")
        blocks[-1].append((number, cells))
    return [_paragraph(path, block) for block in blocks]


def _paragraph(path: Path, block: list[Row]) -> Paragraph:
    (first_line, header), *body = block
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
                prompt = labelled_prompt[1].strip()
            elif kind.lower() != expected:
                raise InputError(f'"{expected}" should come next, not "{kind}". Add or renumber the row.')
            elif expects_state:
                state_rows.append(_states(cells, len(names)))
            else:
                sentences.append(text)
    with located(path, first_line):
        check_text(tuple(sentences), names)
        entities = tuple(
            labelled_entity(name, tuple(row[column] for row in state_rows), len(sentences))
            for column, name in enumerate(names)
        )
    return Paragraph(identifier, tuple(sentences), entities, prompt)


def _states(cells: list[str], count: int) -> tuple[str, ...]:
    states = _participant_cells(cells)
    if len(states) != count or not all(map(str.strip, states)):
        raise InputError(f'this row needs {count} states. Give each participant a place, "?" or "-".')
    return states


def _participant_cells(cells: list[str]) -> tuple[str, ...]:
    cells = cells[_FIRST_PARTICIPANT:]
    # Spreadsheets pad rows with empty cells.
    while cells and not cells[-1].strip():
        cells.pop()
    return tuple(cells)
