"""A spreadsheet with a row per sentence and a column per entity, which holds its state after that sentence.

A first row with no sentence has the states at the start. Procedures may share a header, or each have its own.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import Row, column_name, step_number
from cgli_allennlp.io.tables.cells import cell_text
from cgli_allennlp.io.tables.spreadsheets import Cells
from cgli_allennlp.propara.formats.columns import Header, as_data, column_of
from cgli_allennlp.propara.formats.state_words import StateWords, written
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import check_text

logger = logging.getLogger(__name__)

_OWN_COLUMNS = ("id", "prompt", "step", "sentence", "notes")


@dataclass
class _Block:
    id: str
    header: Header
    # Each entity's name, by its column.
    names: dict[int, str]
    rows: list[Row] = field(default_factory=list)


def is_header(header: Header) -> bool:
    """Says whether this `header` can be one of this layout."""
    return "sentence" in header.places


def read(path: Path, rows: list[Row], faults: Faults, words: StateWords) -> list[Paragraph]:
    """Reads `rows` that start with a header. Procedures with no id are numbered from 1."""
    paragraphs, blocks = [], _blocks(path, rows)
    for block in blocks:
        is_alone = sum(other.names is block.names for other in blocks) == 1
        with faults.of(block.id):
            paragraphs.append(_paragraph(path, block, is_alone, words, faults))
    return paragraphs


def to_rows(paragraphs: Sequence[Paragraph]) -> Iterator[Cells]:
    """Yields a table for each of the `paragraphs`, with an empty row between them."""
    prompts = ["prompt"] if any(paragraph.prompt for paragraph in paragraphs) else []
    for index, paragraph in enumerate(paragraphs):
        _check_fits(paragraph)
        if index:
            yield []
        yield ["id", *prompts, "step", "sentence", *(as_data(one.name) for one in paragraph.entities)]
        for step, sentence in enumerate(["", *paragraph.sentences]):
            prompt = ["" if step else paragraph.prompt for _ in prompts]
            states = (written(one.states[step]) for one in paragraph.entities if one.changes)
            yield [str(paragraph.id), *prompt, step, as_data(sentence), *states]


def _check_fits(paragraph: Paragraph) -> None:
    if not paragraph.sentences:
        raise InputError(f"{paragraph.label} has no sentences, which this layout needs. Export it as rows.")
    for entity in paragraph.entities:
        if entity.changes != Entity.from_states(entity.name, entity.states).changes:
            raise InputError(
                f'in {paragraph.label}, "{entity.name}" has a change that its states do not show, such as '
                "a move that ends where it began. Export it as rows, which can hold that."
            )


def _blocks(path: Path, rows: list[Row]) -> list[_Block]:
    blocks: list[_Block] = []
    header, names = Header({}, 0), dict[int, str]()
    for number, cells in rows:
        with located(path, number):
            place = header.places.get("sentence")
            if place is None or (place < len(cells) and column_of(cells[place]) == "sentence"):
                header, names = _header(cells)
                continue
            identifier, last = header.text(cells, "id"), blocks[-1] if blocks else None
            is_new = identifier != last.id if identifier and last else _is_start(header, cells)
            if not last or last.names is not names or is_new:
                blocks.append(_Block(identifier or str(len(blocks) + 1), header, names))
            blocks[-1].rows.append((number, cells))
    return blocks


def _header(cells: list[str]) -> tuple[Header, dict[int, str]]:
    found = Header.of(cells)
    # After the sentences, a "document" or a "note" is likelier to be an entity than one of these columns.
    places = {
        column: place
        for column, place in found.places.items()
        if column in _OWN_COLUMNS
        and (
            place <= found.places["sentence"] or column_name(cells[place]) in (column, "comments", "remarks")
        )
    }
    names = {place: cell_text(cells[place]) for place in range(found.width) if place not in places.values()}
    # A column with no name before the sentences is an index, as pandas writes one.
    kept = {place: name for place, name in names.items() if name or place > places["sentence"]}
    return Header(places, found.width), kept


def _is_start(header: Header, cells: list[str]) -> bool:
    step = header.text(cells, "step")
    return step in ("0", "0.0") or not (step or header.text(cells, "sentence"))


def _paragraph(path: Path, block: _Block, is_alone: bool, words: StateWords, faults: Faults) -> Paragraph:
    header, first_line = block.header, block.rows[0][0]
    used = {place for _, cells in block.rows for place in block.names if "".join(cells[place:][:1]).strip()}
    prompt, sentences, grid = "", list[str](), list[list[str]]()
    for index, (number, cells) in enumerate(block.rows):
        with faults.of(block.id), located(path, number):
            prompt = prompt or header.text(cells, "prompt")
            if index or not _is_start(header, cells):
                sentences.append(header.text(cells, "sentence"))
                _check_step(header.text(cells, "step"), len(sentences))
            header.check_width(cells)
            if used and not index and sentences:
                raise InputError(
                    "the states at the start are missing. Put them in a row with no sentence, above this one."
                )
            grid.append([_state(block.names[place], cells[place:][:1], words) for place in sorted(used)])
    if not faults.spare(block.id):
        return Paragraph(block.id, (), ())
    # Under a shared header, an empty column is another procedure's entity.
    unused = [name for place, name in block.names.items() if name and place not in used]
    if used and unused and is_alone:
        logger.warning(
            '%s, line %d: "%s" has no states, so it is left out.', path, first_line, '", "'.join(unused)
        )
    tracks = zip(sorted(used), zip(*grid, strict=True), strict=True)
    entities = [Entity.from_states(block.names[place], states) for place, states in tracks]
    paragraph = Paragraph(block.id, tuple(sentences), tuple(entities or map(Entity, unused)), prompt)
    with located(path, first_line):
        check_text(paragraph.sentences, paragraph.passage.entities)
    return paragraph


def _check_step(cell: str, expected: int) -> None:
    if cell and step_number(cell) != expected:
        raise InputError(f"step {expected} should come next, not {cell}. Sort or renumber the rows.")


def _state(name: str, cell: list[str], words: StateWords) -> str:
    if state := words.meant(cell_text(cell[0])) if cell else "":
        return state
    raise InputError(f'"{name}" has an empty state. Write a place, "?" if unknown or "-" if absent.')
