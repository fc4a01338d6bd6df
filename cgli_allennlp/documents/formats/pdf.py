"""PDF files with a text layer. Lines and offsets count in the text that is taken from them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.layout.lines import line_blocks
from cgli_allennlp.documents.layout.markers import item_marker, item_text
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.headings import has_stop
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.text.english import is_word
from cgli_allennlp.text.imperatives import is_imperative

_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: ?(?:of|/) ?#)?[\s-]*", re.IGNORECASE)
# PDFium joins a word that was hyphenated at a line's end, and marks the place.
_MARKED = re.compile(r"(?<!\w)(\w*)[\x02\ufffe](?=(\w*))")
# In "one- or two-litre", the hyphen ends a word.
_UNMARKED = re.compile(r"\b(\w+)[-\u2010\u2013]\n(?!(?:and|or|to)\b|\d+[.)] )(?=(\w+))")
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
        own_words = set(re.findall(r"[\w-]+", " ".join(line for lines in pages for line in lines).lower()))
        pages = [[_MARKED.sub(partial(_rejoined, own_words), line) for line in lines] for lines in pages]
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
                if _PAGE_NUMBER.fullmatch(pattern)
                or (repeats[pattern] > max(1, len(pages) // 2) and not _is_step(lines[index]))
            }
            for index, line in enumerate(lines):
                text, start = Rewritten.copied(f"{line}\n", start), start + len(line) + 1
                if index in running:
                    margins.append(Block(text.stripped(), Kind.NOTE))
                # The space beside a header or a footer must not cut a sentence that goes over the page.
                elif line or not running & {index - 1, index + 1}:
                    body.append(text)
        blocks = [*line_blocks(_unbroken(Rewritten.joined(body), own_words), is_wrapped=True), *margins]
        return Page("".join(f"{line}\n" for lines in pages for line in lines), blocks, unread=unread)


def _rejoined(own_words: set[str], broken: re.Match[str]) -> str:
    return f"{broken[1]}{'-' * _keeps_hyphen(broken[1], broken[2], own_words)}"


def _unbroken(text: Rewritten, own_words: set[str]) -> Rewritten:
    """Joins the words and ranges that PDFium has left broken, as it does over the end of a page."""
    pieces, position = [], 0
    for broken in _UNMARKED.finditer(text.text):
        pieces.append(text[position : broken.end(1) + _keeps_hyphen(broken[1], broken[2], own_words)])
        position = broken.end()
    return Rewritten.joined([*pieces, text[position:]])


def _keeps_hyphen(first: str, second: str, own_words: set[str]) -> bool:
    """Tells "self-raising" from "sauce-pan", by the file's own spelling or else by the dictionary."""
    if not (first + second).isalpha() or (second[0].isupper() and not first.isupper()):
        return True
    first, second = first.lower(), second.lower()
    if f"{first}-{second}" in own_words or first + second in own_words:
        return f"{first}-{second}" in own_words
    return not is_word(first + second) and is_word(first) and is_word(second) and len(second) > 2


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
        yield line.group().rstrip()


def _margins(lines: list[str]) -> dict[int, str]:
    """Returns a page's first and last lines by their index, with any page number masked."""
    filled = [index for index, line in enumerate(lines) if line]
    return {
        index: re.sub(r"\d+", "#", lines[index])
        for index in (*filled[:_MARGIN_LINES], *filled[-_MARGIN_LINES:])
    }


def _is_step(line: str) -> bool:
    return is_imperative(item_text(line)) and (has_stop(line) or item_marker(line) is not None)
