"""reStructuredText, as docutils reads it. No other file is included, and nothing is fetched."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Link, Marker, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.layout.lines import item_blocks
from cgli_allennlp.documents.layout.numbering import numeral
from cgli_allennlp.documents.layout.tables import table_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.outline import emphasized
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import decoded

_SETTINGS = {
    # A docutils.conf in the current folder could turn these on again.
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "halt_level": 5,
    "warning_stream": False,
}
_NUMERALS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_KINDS = {
    "comment": Kind.COMMENT,
    **dict.fromkeys(("literal_block", "doctest_block", "math_block"), Kind.VERBATIM),
    **dict.fromkeys(("field_list", "figure", "footnote", "citation", "topic", "admonition"), Kind.NOTE),
    **dict.fromkeys(
        ("attention", "caution", "danger", "error", "hint", "important", "note", "tip"), Kind.NOTE
    ),
    "warning": Kind.NOTE,
}
# Sphinx's roles, as in :ref:`the frame <frame>`, which docutils does not know.
_ROLE = re.compile(r":[\w:+-]+:`([^`<]*?)\s*(?:<[^`]*>)?`")
# How far ahead of the last word the next is looked for.
_REACH = 2000


@DocumentFormat.register("restructuredtext")
class RestructuredText(DocumentFormat):
    suffixes = (".rst", ".rest")

    def read(self, data: bytes, name: str) -> Page:
        from docutils.core import publish_doctree

        text = decoded(data, name)
        check_size(len(text), "characters")
        reader = _Reader(text)
        try:
            tree = publish_doctree(text, settings_overrides=_SETTINGS)
            blocks = list(reader.children(tree, Block(Rewritten.copied(""), follows_gap=True)))
        except RecursionError:
            raise InputError("this is nested too deeply. Flatten its lists and quotations.") from None
        return Page(text, blocks, is_legible=False, unread=reader.unread)


class _Reader:
    """Walks docutils' tree, which gives only lines, and finds each word again in the file."""

    def __init__(self, text: str) -> None:
        self.unread: list[Unread] = []
        self._text, self._cursor = text, 0
        self._line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]

    def children(self, parent: Any, place: Block) -> Iterator[Block]:
        """`place` has the depth and the heading's level, and the marker for the first block."""
        for node in parent.children:
            yield from self._node(node, replace(place, kind=place.kind or _KINDS.get(node.tagname)))
            place = replace(place, marker=Marker.NONE, label=None, follows_gap=node.tagname != "line")

    def _node(self, node: Any, place: Block) -> Iterator[Block]:
        from docutils import nodes

        if isinstance(node, nodes.system_message):
            self._report(node)
        elif isinstance(node, nodes.bullet_list | nodes.enumerated_list):
            yield from self._list(node, place)
        elif isinstance(node, nodes.tgroup):
            rows = []
            for row in (row for part in node.children for row in part.children if row.tagname == "row"):
                # The lines of a row's cells are interleaved.
                start = self._cursor
                rows.append([self._cell(cell, start) for cell in row.children])
            yield from table_blocks(rows, has_header=any(part.tagname == "thead" for part in node.children))
        elif not isinstance(node, nodes.TextElement):
            yield from self.children(node, replace(place, level=place.level + (node.tagname == "section")))
        elif not isinstance(node, nodes.substitution_definition | nodes.target):
            yield from self._text_blocks(node, place)

    def _cell(self, cell: Any, start: int) -> list[Block]:
        reached, self._cursor = self._cursor, start
        blocks = list(self.children(cell, Block(Rewritten.copied(""))))
        self._cursor = max(reached, self._cursor)
        return blocks

    def _list(self, node: Any, place: Block) -> Iterator[Block]:
        for index, item in enumerate(node.children):
            style = node.get("enumtype")
            label = style and numeral(node.get("start", 1) + index, _NUMERALS.get(style, "1"))
            marker = Marker.NUMBER if label else Marker.BULLET
            yield from self.children(
                item, replace(place, marker=marker, label=label, depth=place.depth + 1, follows_gap=not index)
            )

    def _text_blocks(self, node: Any, place: Block) -> list[Block]:
        # A table of contents is made of the headings, which come later.
        if any("contents" in one["classes"] for one in _ancestors(node)):
            return []
        if (
            node.tagname == "paragraph"
            and node.line
            and not any(one.tagname == "entry" for one in _ancestors(node))
        ):
            self._cursor = max(self._cursor, self._line_starts[min(node.line, len(self._line_starts)) - 1])
        text = self._located(_visible(node)).with_fractions()
        if place.kind:
            return [Block(text, place.kind)]
        if node.tagname in ("title", "rubric", "term") and not place.depth:
            is_section = node.parent.tagname == "section"
            return [Block(text, Kind.HEADING, place.level if is_section else LINE_LEVEL)]
        inner = [child for child in node.children if child.tagname != "target"]
        only = inner[0].tagname if len(inner) == 1 else ""
        link = Link.to(inner[0].get("refuri", "#")) if only == "reference" else None
        blocks = list(item_blocks(text, replace(place, link=link), is_wrapped=True))
        return [emphasized(block) for block in blocks] if only == "strong" else blocks

    def _located(self, words: str) -> Rewritten:
        pieces = []
        for piece in re.findall(r"\w+|\s+|.", words):
            found = self._text.find(piece, self._cursor, self._cursor + (_REACH if piece.isalnum() else 20))
            if piece.isspace() or found < 0:
                # It comes from elsewhere, as a substitution's text does.
                pieces.append(Rewritten.replacing(piece, None if piece.isspace() else (self._cursor,) * 2))
            else:
                pieces.append(Rewritten.copied(piece, found))
                self._cursor = found + len(piece)
        return Rewritten.joined(pieces)

    def _report(self, message: Any) -> None:
        """docutils quotes the text that it leaves out."""
        if message["level"] > 1 and any(child.tagname == "literal_block" for child in message.children):
            cause = " ".join(message.children[0].astext().split())
            self.unread.append(Unread(f"This block may not be read. {cause}", message.get("line") or 1))


def _ancestors(node: Any) -> Iterator[Any]:
    while node := node.parent:
        yield node


def _visible(node: Any) -> str:
    if node.tagname == "#text":
        return str(node.astext())
    text = "".join(_visible(child) for child in node.children if child.tagname != "footnote_reference")
    if node.tagname == "superscript":
        return Rewritten.copied(text).raised().text
    return _ROLE.sub(r"\1", text) if node.tagname == "problematic" else text
