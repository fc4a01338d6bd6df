"""HTML pages. Nothing that a page refers to is fetched."""

import logging
import re
from dataclasses import replace

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.formats.schema_org import schema_blocks
from cgli_allennlp.documents.html_blocks import HtmlReader
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import decoded

logger = logging.getLogger(__name__)


@DocumentFormat.register("html")
class Html(DocumentFormat):
    """Reads a page's schema.org data if that has steps, and its visible text if not."""

    suffixes = (".html", ".htm", ".xhtml")
    signature = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html\b)", re.IGNORECASE)

    def read(self, data: bytes, name: str) -> Page:
        text = decoded(data, name)
        check_size(len(text), "characters of markup")
        page = HtmlReader(text)
        marked: list[Block] = []
        for start, end in page.scripts:
            try:
                marked += schema_blocks(text, start, end, name)
            except InputError as error:
                logger.warning("%s: %s That script is left out.", name, error)
        if any(block.kind == Kind.STEP for block in marked):
            # The visible text says the same again, among much else.
            rest = (one if one.kind == Kind.COMMENT else Block(one.text, Kind.NOTE) for one in page.blocks)
            return Page(text, [*marked, *rest], is_legible=False)
        has_title = any(block.level == 1 for block in page.blocks)
        title = Block(page.title, Kind.NOTE if has_title else Kind.TITLE)
        blocks = page.blocks
        if {Kind.STEP, Kind.SUPPLY} <= {block.kind for block in blocks}:
            blocks = [replace(block, kind=block.kind or Kind.NOTE) for block in blocks]
        return Page(text, [title, *blocks], is_legible=False)
