"""Makes blocks of a table, which may list supplies, list steps, or only lay out the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop, named_topic
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.word_lists import word_set

Cell = Sequence[Block]
Row = Sequence[Cell]

_ROW_NUMBER = re.compile(r"(?i:step\s*)?(\d{1,3}(?:\.\d{1,3})*[a-z]?)[.):]?")


def table_blocks(rows: Sequence[Row], has_header: bool = False) -> Iterator[Block]:
    """Yields every cell. Those that hold neither a supply's name nor a step are notes."""
    if not rows:
        return
    names, body = list(map(_words, rows[0])), rows[1:]
    if {named_topic(name) for name in names} == {Topic.SUPPLIES, Topic.STEPS} and _number_column(
        body
    ) is None:
        yield from chain.from_iterable(chain.from_iterable(zip_longest(*rows, fillvalue=())))
        return
    steps, supplies = (
        _column(names, body, "sections.step_columns"),
        _column(names, body, "sections.supply_columns"),
    )
    if supplies is not None and steps is not None:
        is_told = any(is_imperative(_words(row[steps])) for row in body if steps < len(row))
        steps, supplies = (steps, None) if is_told else (None, supplies)
    column = supplies if steps is None else steps
    if column is None and any(map(_is_layout, chain.from_iterable(rows))):
        yield from chain.from_iterable(chain.from_iterable(rows))
        return
    if has_header or column is not None:
        yield from _notes(chain.from_iterable(rows[0]))
        rows = body
    numbers = None if supplies is not None else _number_column(rows)
    for row in rows:
        chosen = _main_cells(row) if column is None else [column]
        number = _row_number(row[numbers]) if numbers is not None and numbers < len(row) else None
        for index, cell in enumerate(row):
            if index not in chosen:
                yield from _notes(cell)
            elif supplies is not None:
                yield from (
                    replace(one, kind=one.kind or Kind.SUPPLY, marker=Marker.CELL, depth=1) for one in cell
                )
            else:
                is_step = steps is not None or is_imperative(_words(cell))
                yield from _main_blocks(cell, number if is_step else None, is_step)


def _main_blocks(cell: Cell, number: str | None, is_step: bool) -> Iterator[Block]:
    for index, block in enumerate(cell):
        if index or block.label:
            yield replace(block, depth=block.depth + bool(number), follows_gap=False)
        elif number:
            yield replace(block, marker=Marker.NUMBER, label=number, depth=1, follows_gap=False)
        else:
            yield replace(block, marker=Marker.BULLET if is_step else Marker.CELL, depth=1, follows_gap=False)


def _words(cell: Cell) -> str:
    return " ".join(block.words for block in cell)


def _notes(blocks: Iterator[Block] | Cell) -> Iterator[Block]:
    return (one if one.kind == Kind.COMMENT else replace(one, kind=Kind.NOTE) for one in blocks)


def _is_layout(cell: Cell) -> bool:
    return len(cell) > 1 or any(one.kind == Kind.HEADING for one in cell)


def _row_number(cell: Cell) -> str | None:
    # A cell with only "1." has been taken for an empty list item.
    found = _ROW_NUMBER.fullmatch(_words(cell))
    return found[1] if found else cell[0].label if cell and not _words(cell) else None


def _number_column(rows: Sequence[Row]) -> int | None:
    return 0 if 2 * sum(bool(row and _row_number(row[0])) for row in rows) > len(rows) else None


def _column(names: list[str], body: Sequence[Row], list_name: str) -> int | None:
    """Returns the first column that has one of the listed names, and holds words and not numbers."""
    for index, name in enumerate(names):
        words = re.findall(r"\w+", name.lower())
        cells = [row[index] for row in body if index < len(row) and row[index]]
        is_named = 0 < len(words) <= 2 and words[-1] in word_set(list_name) and not is_imperative(name)
        if is_named and not all(map(_row_number, cells)):
            return index
    return None


def _main_cells(row: Row) -> list[int]:
    """Returns a row's sentences, or else its first name, in a table whose header does not say."""
    texts = list(map(_words, row))
    sentences = [
        index for index, text in enumerate(texts) if is_imperative(text) or (has_stop(text) and " " in text)
    ]
    names = [index for index, text in enumerate(texts) if text[:1].isalpha()]
    return sentences or names[:1] or [index for index, text in enumerate(texts) if " " in text][-1:]
