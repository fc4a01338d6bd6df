"""HTML pages. Nothing that a page refers to is fetched."""

import re
from dataclasses import replace

from w3lib.encoding import html_body_declared_encoding

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.formats.schema_org import embedded_page
from cgli_allennlp.documents.layout.html import HtmlReader
from cgli_allennlp.documents.structure.sections import arranged
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import decoded


@DocumentFormat.register("html")
class Html(DocumentFormat):
    """Reads a page's schema.org data if that has steps, and its visible text if not."""

    suffixes = (".html", ".htm", ".xhtml")
    signature = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html\b)", re.IGNORECASE)

    def read(self, data: bytes, name: str) -> Page:
        return self.read_text(_decoded(data, name))

    def read_text(self, text: str) -> Page:
        check_size(len(text), "characters of markup")
        page = HtmlReader(text)
        marked: list[Block] = []
        unread: list[Unread] = []
        for start, end in page.scripts:
            try:
                embedded = embedded_page(text, start, end)
            except InputError as error:
                line = text.count("\n", 0, start) + 1
                unread.append(Unread(f"This script is not read, because {error}", line))
            else:
                marked += embedded.blocks
                unread += embedded.unread
        if any(block.kind == Kind.STEP for block in marked):
            return Page(text, _with_visible(marked, page.blocks), is_legible=False, unread=unread)
        has_title = any(block.level == 1 for block in page.blocks)
        title = Block(page.title, Kind.NOTE if has_title else Kind.TITLE)
        blocks = page.blocks
        if {Kind.STEP, Kind.SUPPLY} <= {block.kind for block in blocks}:
            blocks = [replace(block, kind=block.kind or Kind.NOTE) for block in blocks]
        return Page(text, [title, *blocks], is_legible=False, unread=unread)


def _decoded(data: bytes, name: str) -> str:
    """A page that was saved again as UTF-8 may still declare its old encoding."""
    declared = html_body_declared_encoding(data) or "utf-8"
    is_unicode = declared.startswith("utf") or data.decode(errors="ignore").encode() == data
    return decoded(data, name) if is_unicode else data.decode(declared, errors="replace")


def _with_visible(marked: list[Block], visible: list[Block]) -> list[Block]:
    """The visible text says the same again, among much else. Only supplies that the data lacks count."""
    if not any(block.kind == Kind.SUPPLY for block in marked):
        visible = list(arranged(visible))
        first_step = next(index for index, one in enumerate(marked) if one.kind in (Kind.HEADING, Kind.STEP))
        supplies = [replace(one, section=0, is_taken=False) for one in visible if one.kind == Kind.SUPPLY]
        marked = [*marked[:first_step], *supplies, *marked[first_step:]]
        visible = [block for block in visible if block.kind != Kind.SUPPLY]
    return [*marked, *(one if one.kind == Kind.COMMENT else Block(one.text, Kind.NOTE) for one in visible)]
