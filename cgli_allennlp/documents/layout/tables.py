"""Makes blocks of a table, which may list supplies, list steps, or only lay out the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop, named_topic, names_equipment
from cgli_allennlp.text.amounts import is_amount, is_quantity
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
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
    steps = next(iter(_columns(names, body, "sections.step_columns")), None)
    supplies = _supply_columns(names, body)
    if supplies and steps is not None:
        is_told = 2 * sum(is_imperative(_words(row[steps])) for row in body if steps < len(row)) >= len(body)
        steps, supplies = (steps, []) if is_told else (None, supplies)
    is_named = bool(supplies) or steps is not None
    if not is_named and any(map(_is_layout, chain.from_iterable(rows))):
        yield from chain.from_iterable(chain.from_iterable(rows))
        return
    # Markdown makes a header of any first row.
    if is_named or (has_header and not any(is_quantity(one) or is_amount(one) for one in names)):
        yield from _notes(chain.from_iterable(rows[0]))
        rows = body
    else:
        names = []
    if steps is None and (listed := supplies or _quantity_columns(rows)):
        yield from _supply_blocks(rows, listed, names, Kind.SUPPLY if supplies else None)
    else:
        yield from _step_blocks(rows, steps)


def _supply_blocks(
    rows: Sequence[Row], columns: list[int], names: list[str], kind: Kind | None
) -> Iterator[Block]:
    headers = dict(enumerate(names))
    is_grouped = len({headers.get(index) for index in columns}) > 1
    for row in rows:
        amounts = [text for text in map(_words, row) if is_amount(text)]
        amounts = amounts if len(amounts) == len(columns) else [""] * len(columns)
        for index, cell in enumerate(row):
            if index not in columns:
                yield from _notes(cell)
                continue
            header = headers.get(index, "")
            for block in cell:
                yield replace(
                    block,
                    kind=block.kind or kind,
                    marker=Marker.CELL,
                    depth=1,
                    follows_gap=False,
                    amount=amounts[columns.index(index)] if len(cell) == 1 else "",
                    group=header if is_grouped and not named_topic(header) else "",
                    is_equipment=names_equipment(header),
                )


def _step_blocks(rows: Sequence[Row], column: int | None) -> Iterator[Block]:
    numbers = _number_column(rows)
    for row in rows:
        chosen = _main_cells(row) if column is None else [column]
        number = _row_number(row[numbers]) if numbers is not None and numbers < len(row) else None
        for index, cell in enumerate(row):
            if index in chosen:
                is_step = column is not None or is_imperative(_words(cell))
                yield from _main_blocks(cell, number if is_step else None, is_step)
            else:
                yield from _notes(cell)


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


def _columns(names: list[str], body: Sequence[Row], list_name: str) -> Iterator[int]:
    """Yields the columns that have one of the listed names, and hold words and not numbers."""
    for index, name in enumerate(names):
        words = re.findall(r"\w+", name.lower())
        is_named = 0 < len(words) <= 2 and words[-1] in word_set(list_name)
        if is_named and not is_plainly_imperative(name) and not all(map(_row_number, _cells(body, index))):
            yield index


def _cells(rows: Sequence[Row], column: int) -> list[Cell]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _supply_columns(names: list[str], body: Sequence[Row]) -> list[int]:
    """Returns the first column of supplies and any like it. After "Part", "Material" only describes."""
    named = list(_columns(names, body, "sections.supply_columns"))
    nouns = [names[index].lower().split()[-1].removesuffix("s") for index in named]
    return [
        index
        for index, noun in zip(named, nouns, strict=True)
        if noun == nouns[0] or (named_topic(names[index]) and named_topic(names[named[0]]))
    ]


def _quantity_columns(rows: Sequence[Row]) -> list[int]:
    """Returns the columns that hold quantities, or else the names beside columns of amounts."""
    columns = [list(map(_words, _cells(rows, index))) for index in range(max(map(len, rows), default=0))]
    if any(has_stop(text) and " " in text and not is_amount(text) for texts in columns for text in texts):
        return []
    amounts = [index for index, texts in enumerate(columns) if 2 * sum(map(is_amount, texts)) > len(texts)]
    amounts = [index for index in amounts if not _counts_rows(columns[index])]
    others = [index for index, texts in enumerate(columns) if any(text[:1].isalpha() for text in texts)]
    others = [index for index in others if index not in amounts]
    if amounts and others:
        side = 1 if amounts[0] < others[0] else -1
        beside = [index + side for index in amounts if index + side in others]
        return beside if len(beside) == len(amounts) > 1 else others[:1]
    return [
        index
        for index, texts in enumerate(columns)
        if texts and 2 * sum(is_quantity(text) and not is_amount(text) for text in texts) >= len(texts)
    ]


def _counts_rows(texts: list[str]) -> bool:
    return texts == [str(number) for number in range(1, len(texts) + 1)]


def _main_cells(row: Row) -> list[int]:
    """Returns a row's sentences, or else its first name, in a table whose header does not say."""
    texts = list(map(_words, row))
    sentences = [
        index for index, text in enumerate(texts) if is_imperative(text) or (has_stop(text) and " " in text)
    ]
    names = [index for index, text in enumerate(texts) if text[:1].isalpha()]
    return sentences or names[:1] or [index for index, text in enumerate(texts) if " " in text][-1:]
