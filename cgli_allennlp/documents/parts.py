"""Makes a `Document` of a page's blocks, with the line and column of each part."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Anchor, Document, Kind, Part, Source
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.sections import arranged
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import LINE_END
from cgli_allennlp.text.spelling import is_blank

# What a part takes in on each side, so that "**Chop** it" is not shown as "Chop** it".
_OPENING_MARKUP = re.compile(r"(?:[*_`\[]|<\w+>)+$")
_CLOSING_MARKUP = re.compile(
    r"(?:[*_`]|\](?:\((?:[^()\n]|\([^()\n]*\)){0,500}\)|\[[^\[\]\n]{0,99}\])?|</\w+>)*"
)
_OPENING_REACH = 20


def document_of(page: Page) -> Document:
    """Finds the procedure in a page."""
    check_size(sum(len(block.words) for block in page.blocks), "characters")
    parts = tuple(_parts(page, arranged(page.blocks)))
    title = next((one.plain.text for one in parts if one.kind == Kind.TITLE), "")
    return Document(None, page.text, parts, title, unread=tuple(page.unread))


def _parts(page: Page, blocks: Iterable[Block]) -> Iterator[Part]:
    line_starts = [0, *(end.end() for end in LINE_END.finditer(page.text))]

    def position(offset: int) -> tuple[int, int]:
        line = bisect_right(line_starts, offset)
        return line, offset - line_starts[line - 1] + 1

    step_count = 0
    for block in blocks:
        text = block.text.normalized()
        if not (span := text.original_range()) or is_blank(text.text):
            continue
        start, end = _with_markup(page.text, *span) if page.is_legible else span
        line, column = position(start)
        if page.is_legible:
            written = page.text[start:end]
            plain = Rewritten(
                text.text, tuple([one and (one[0] - start, one[1] - start) for one in text.origins])
            )
            anchors = _line_anchors(written, line)
        else:
            written, plain = text.text, Rewritten.copied(text.text)
            anchors = tuple(_anchors(text, Anchor(0, line, column), position))
        source = Source(line, start, end, column, block.label, block.section, *position(end))
        yield Part(
            block.kind or Kind.NOTE,
            written,
            plain,
            source,
            anchors,
            block.group,
            block.is_equipment,
            step_count - 1 if block.is_taken and step_count else None,
            block.amount,
        )
        step_count += block.kind == Kind.STEP


def _line_anchors(written: str, line: int) -> tuple[Anchor, ...]:
    ends = LINE_END.finditer(written)
    return tuple(Anchor(end.end(), number, 1) for number, end in enumerate(ends, line + 1))


def _anchors(text: Rewritten, last: Anchor, position: Callable[[int], tuple[int, int]]) -> Iterator[Anchor]:
    for offset, origin in enumerate(text.origins):
        if origin and position(origin[0]) != (last.line, last.column + offset - last.offset):
            last = Anchor(offset, *position(origin[0]))
            yield last


def with_given(document: Document, kind: Kind, lines: Sequence[str], is_equipment: bool = False) -> Document:
    """Adds parts that the user has told apart already. Each goes on a new line at the end of the text."""
    text = "\n".join([document.text, *lines] if document.text else lines)
    check_size(len(text), "characters")
    start, parts = len(document.text) + bool(document.text), list(document.parts)
    line = len(LINE_END.findall(text, 0, start)) + 1
    for written in lines:
        anchors = _line_anchors(written, line)
        end_column = len(LINE_END.split(written)[-1]) + 1
        source = Source(
            line, start, start + len(written), end_line=line + len(anchors), end_column=end_column
        )
        parts.append(
            Part(kind, written, Rewritten.plain(written), source, anchors, is_equipment=is_equipment)
        )
        start, line = start + len(written) + 1, line + len(anchors) + 1
    return replace(document, text=text, parts=tuple(parts))


def _with_markup(text: str, start: int, end: int) -> tuple[int, int]:
    opening = _OPENING_MARKUP.search(text[max(start - _OPENING_REACH, 0) : start])
    closing = _CLOSING_MARKUP.match(text, end)
    return start - (len(opening.group()) if opening else 0), closing.end() if closing else end
