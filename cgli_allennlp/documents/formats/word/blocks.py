"""Makes blocks of the paragraphs and tables that mammoth reads."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import mammoth.docx
from mammoth import documents
from mammoth.docx.dingbats import dingbats
from mammoth.transforms import get_descendants_of_type

from cgli_allennlp.documents.blocks import Block, Marker, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.word.preparation import PreparedFile
from cgli_allennlp.documents.layout.lines import item_blocks
from cgli_allennlp.documents.layout.tables import table_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.outline import emphasized
from cgli_allennlp.io.limits import check_size


def word_page(data: bytes) -> Page:
    file = PreparedFile(data)
    read = mammoth.docx.read(file.zipped())
    reader = _Reader(file)
    blocks = list(reader.blocks(read.value))
    ignored = re.findall(
        r"element was ignored: \S*?(\w+)$", "\n".join(one.message for one in read.messages), re.M
    )
    unread = [
        Unread(f'Text in an element "{name}" is not read. Paste it into the document as plain text.')
        for name in sorted(set(ignored))
        if file.has_text_in(name)
    ]
    if get_descendants_of_type(read.value, documents.NoteReference):
        unread.append(Unread("The footnotes and endnotes are not read."))
    return Page("\n".join(reader.lines), blocks, unread=unread)


class _Reader:
    def __init__(self, file: PreparedFile) -> None:
        self.lines: list[str] = []
        self._file, self._size, self._follows_gap = file, 0, True

    def blocks(self, container: Any) -> Iterator[Block]:
        for element in container.children:
            if isinstance(element, documents.Paragraph):
                yield from self._paragraph(element)
            elif isinstance(element, documents.Table):
                rows = [row.children for row in element.children if isinstance(row, documents.TableRow)]
                cells = [[one for one in row if isinstance(one, documents.TableCell)] for row in rows]
                yield from table_blocks([[list(self.blocks(cell)) for cell in row] for row in cells])

    def _paragraph(self, paragraph: Any) -> list[Block]:
        runs = get_descendants_of_type(paragraph, documents.Run)
        struck = "".join(_text(run) for run in runs if run.is_strikethrough).strip()
        runs = [run for run in runs if not run.is_strikethrough]
        line = re.sub(r"[^\S\n]+", " ", "".join(map(_text, runs))).strip()
        line = Rewritten.copied(line).with_fractions().text
        text = self._added(line)
        notes = [Block(self._added(struck), Kind.NOTE)] if struck else []
        follows_gap, self._follows_gap = self._follows_gap, not line
        styles, properties = self._file.styles, self._file.paragraphs[int(paragraph.style_id)]
        item = styles.list_item(properties)
        if not line:
            return notes
        if styles.is_contents(properties):
            return [Block(text, Kind.NOTE), *notes]
        if (level := styles.heading_level(properties)) is not None:
            return [
                Block(text, Kind.HEADING if level else Kind.TITLE, level, label=item and item.label),
                *notes,
            ]
        place = Block(text, follows_gap=follows_gap or not (item or line[0].isnumeric()))
        if item:
            marker = Marker.NUMBER if item.label else Marker.BULLET
            place = replace(place, marker=marker, label=item.label, depth=item.depth)
        blocks = list(item_blocks(text, place))
        is_bold = len(blocks) == 1 and all(run.is_bold for run in runs if _text(run).strip(" :"))
        return [*([emphasized(blocks[0])] if is_bold else blocks), *notes]

    def _added(self, line: str) -> Rewritten:
        start, self._size = self._size, self._size + len(line) + 1
        check_size(self._size - 1, "characters")
        self.lines.append(line)
        return Rewritten.copied(line, start)


def _text(run: Any) -> str:
    # A run in a field's link holds its text one level down.
    inner = [one for child in run.children for one in getattr(child, "children", [child])]
    text = "".join(map(_characters, inner))
    if run.font == "Symbol":
        # Word may store a symbol's code 0xF000 higher.
        text = "".join(chr(dingbats.get(("Symbol", ord(one) % 0xF000), ord(one))) for one in text)
    # In instructions a mu is the prefix "micro", which keyboards type as its own sign.
    text = text.replace("\u03bc", "\u00b5").replace("\u2011", "-")
    return Rewritten.copied(text).raised().text if run.vertical_alignment == "superscript" else text


def _characters(element: Any) -> str:
    if isinstance(element, documents.Text):
        return str(element.value)
    return {documents.Tab: " ", documents.Break: "\n"}.get(type(element), "")
