"""PDF files with a text layer. Lines and offsets count in the text that is taken from them."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.layout.lines import line_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.list_markers import without_marker

_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: ?(?:of|/) ?#)?[\s-]*", re.IGNORECASE)
# How many lines at the top and at the bottom of a page may be its header and footer.
_MARGIN_LINES = 2
# Space between two lines that is over this share of their height parts two paragraphs.
_PARAGRAPH_GAP = 0.6


@DocumentFormat.register("pdf")
class Pdf(DocumentFormat):
    """Reads the text layer of a PDF file."""

    suffixes = (".pdf",)
    signature = re.compile(rb"%PDF")

    def read(self, data: bytes, name: str) -> Page:
        pages = _pages(data)
        scanned = [number for number, lines in enumerate(pages, 1) if not lines]
        if len(scanned) == len(pages):
            raise InputError(
                "this PDF has no text layer, so it may be a scan. Run text recognition (OCR) on it first."
            )
        unread = [
            Unread(
                f"Page {number} has no text, so it is not read. If it is a scan, run text recognition on it.",
                max(sum(map(len, pages[:number])), 1),
            )
            for number in scanned
        ]
        repeats = Counter(pattern for lines in pages for pattern in set(_margins(lines).values()))
        body, margins, start = [], [], 0
        for lines in pages:
            running = {
                index
                for index, pattern in _margins(lines).items()
                if repeats[pattern] > max(1, len(pages) // 2) or _PAGE_NUMBER.fullmatch(pattern)
            }
            for index, line in enumerate(lines):
                text, start = Rewritten.copied(f"{line}\n", start), start + len(line) + 1
                if index in running:
                    margins.append(Block(text.stripped(), Kind.NOTE))
                # The space beside a header or a footer must not cut a sentence that goes over the page.
                elif line or not running & {index - 1, index + 1}:
                    body.append(text)
        blocks = [*line_blocks(Rewritten.joined(body), is_wrapped=True), *margins]
        return Page("".join(f"{line}\n" for lines in pages for line in lines), blocks, unread=unread)


def _pages(data: bytes) -> list[list[str]]:
    if not find_spec("pypdfium2"):
        raise InputError("reading PDF files needs an extra. Run `pip install 'cgli-allennlp[pdf]'`.")
    import pypdfium2

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as file:
            for page in file:
                layer = page.get_textpage()
                size += layer.count_chars() + 1
                check_size(size, "characters")
                pages.append(list(_lines(layer)))
    except pypdfium2.PdfiumError:
        raise InputError("this PDF is damaged, or needs a password. Save an unprotected copy.") from None
    return pages


def _lines(layer: Any) -> Iterator[str]:
    """Yields a page's lines, with a blank one for each wide space between two."""
    last_bottom = None
    for line in re.finditer(r"\S[^\r\n]*", layer.get_text_range()):
        _, bottom, _, top = layer.get_charbox(min(line.start(), layer.count_chars() - 1), loose=True)
        if last_bottom is not None and last_bottom - top > _PARAGRAPH_GAP * (top - bottom):
            yield ""
        last_bottom = layer.get_charbox(min(line.end(), layer.count_chars()) - 1, loose=True)[1]
        # PDFium joins a word that was hyphenated at a line's end, and marks the place.
        yield re.sub("[\x02\ufffe]", "", line.group()).rstrip()


def _margins(lines: list[str]) -> dict[int, str]:
    """Returns a page's first and last lines by their index, with any page number masked."""
    filled = [index for index, line in enumerate(lines) if line]
    return {
        index: re.sub(r"\d+", "#", lines[index])
        for index in (*filled[:_MARGIN_LINES], *filled[-_MARGIN_LINES:])
        if not is_imperative(without_marker(lines[index]))
    }
