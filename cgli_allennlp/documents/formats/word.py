"""Word documents. Lines and offsets count in a text that has a line for each paragraph."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from cgli_allennlp.documents.blocks import Block, Marker, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.formats.word_styles import WordStyles, tag, value
from cgli_allennlp.documents.layout.lines import item_blocks
from cgli_allennlp.documents.layout.tables import table_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.outline import emphasized
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import FILE_BYTES, WORD_XML_BYTES, check_size

# Tracked deletions, the old place of moved text, and a second copy of each drawing for old programs.
_REMOVED = {
    tag("del"),
    tag("moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_CHARACTERS = {tag("tab"): " ", tag("br"): "\n", tag("cr"): "\n", tag("noBreakHyphen"): "-"}
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


@DocumentFormat.register("word")
class Word(DocumentFormat):
    """Reads a .docx file, with its headings, lists and tables."""

    suffixes = (".docx",)
    signature = re.compile(rb"PK\x03\x04")

    def read(self, data: bytes, name: str) -> Page:
        import docx

        try:
            _check_unpacked_size(zipfile.ZipFile(io.BytesIO(data)).infolist())
            file = docx.Document(io.BytesIO(data))
            reader = _Reader(WordStyles(file))
            blocks = list(reader.blocks(file.element.body))
        except InputError:
            raise
        except Exception:  # The zip, XML and Word layers each have errors of their own.
            raise InputError(
                "this is not a whole .docx file. Save it again from Word, or as plain text."
            ) from None
        notes = file.element.iter(tag("footnoteReference"), tag("endnoteReference"))
        unread = [Unread("The footnotes and endnotes are not read.") for _ in islice(notes, 1)]
        return Page("\n".join(reader.lines), blocks, unread=unread)


def _check_unpacked_size(members: list[zipfile.ZipInfo]) -> None:
    xml = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for group, limit, what in ((members, FILE_BYTES, ""), (xml, WORD_XML_BYTES, " of XML")):
        if sum(member.file_size for member in group) > limit:
            raise InputError(f"this unpacks to over {limit // 10**6} MB{what}. Save its text alone.")


class _Reader:
    def __init__(self, styles: WordStyles) -> None:
        self.lines: list[str] = []
        self._styles, self._size, self._follows_gap = styles, 0, True

    def blocks(self, container: Any) -> Iterator[Block]:
        for element in _within(container, tag("p"), tag("tbl")):
            if element.tag == tag("tbl"):
                rows = (
                    row
                    for row in _within(element, tag("tr"))
                    if row.find(f"{tag('trPr')}/{tag('del')}") is None
                )
                yield from table_blocks(
                    [[list(self.blocks(cell)) for cell in _within(row, tag("tc"))] for row in rows]
                )
                continue
            yield from self._paragraph(element)
            for box in _within(element, tag("txbxContent")):
                yield from self.blocks(box)

    def _paragraph(self, paragraph: Any) -> list[Block]:
        runs = [run for run in _within(paragraph, tag("r"), f"{_MATH}r") if not _is_on(run, "vanish")]
        struck = "".join(_text(run) for run in runs if _is_on(run, "strike") or _is_on(run, "dstrike"))
        runs = [run for run in runs if not (_is_on(run, "strike") or _is_on(run, "dstrike"))]
        line = re.sub(r"[^\S\n]+", " ", "".join(map(_text, runs))).strip()
        text = self._added(line)
        notes = [Block(self._added(struck.strip()), Kind.NOTE)] if struck.strip() else []
        follows_gap, self._follows_gap = self._follows_gap, not line
        if not line and (not struck and paragraph.find(f".//{tag('del')}") is not None):
            return []
        item = self._styles.list_item(paragraph)
        if not line:
            return notes
        if (level := self._styles.heading_level(paragraph)) is not None:
            return [
                Block(text, Kind.HEADING if level else Kind.TITLE, level, label=item and item.label),
                *notes,
            ]
        place = Block(text, follows_gap=True)
        if item:
            marker = Marker.NUMBER if item.label else Marker.BULLET
            place = replace(place, marker=marker, label=item.label, depth=item.depth, follows_gap=follows_gap)
        elif not follows_gap and line[0].isnumeric():
            place = replace(place, follows_gap=False)
        blocks = list(item_blocks(text, place))
        is_bold = len(blocks) == 1 and all(_is_on(run, "b") for run in runs if _text(run).strip(" :"))
        return [*([emphasized(blocks[0])] if is_bold else blocks), *notes]

    def _added(self, line: str) -> Rewritten:
        start, self._size = self._size, self._size + len(line) + 1
        check_size(self._size - 1, "characters")
        self.lines.append(line)
        return Rewritten.copied(line, start)


def _within(element: Any, *tags: str) -> Iterator[Any]:
    """Yields the outermost descendants with these tags, through content controls, links and insertions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _REMOVED:
            yield from _within(child, *tags)


def _is_on(run: Any, name: str) -> bool:
    return value(run, "rPr", name, missing="0") not in ("0", "false", "off")


def _text(run: Any) -> str:
    pieces: list[str] = []
    for child in run:
        if child.tag in (tag("t"), f"{_MATH}t"):
            is_symbolic = (fonts := run.find(f"{tag('rPr')}/{tag('rFonts')}")) is not None and fonts.get(
                tag("ascii")
            ) == "Symbol"
            pieces += (
                [_symbol("Symbol", ord(one)) for one in child.text or ""]
                if is_symbolic
                else [child.text or ""]
            )
        elif child.tag == tag("sym"):
            pieces.append(_symbol(child.get(tag("font")), int(child.get(tag("char")), 16)))
        else:
            pieces.append(_CHARACTERS.get(child.tag, ""))
    text = "".join(pieces)
    return Rewritten.copied(text).raised().text if value(run, "rPr", "vertAlign") == "superscript" else text


def _symbol(font: str, code: int) -> str:
    """Returns the character that a symbol font draws for a code, which Word may store 0xF000 higher."""
    from mammoth.docx.dingbats import dingbats

    # In instructions a mu is the prefix "micro", which keyboards type as its own sign.
    return chr(dingbats.get((font, code - 0xF000 if code >= 0xF000 else code), code)).replace(
        "\u03bc", "\u00b5"
    )
