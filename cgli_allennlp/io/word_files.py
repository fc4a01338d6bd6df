"""The paragraphs of a Word document."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import FILE_BYTES


class WordParagraph(NamedTuple):
    text: str
    style: str
    is_listed: bool


def word_paragraphs(data: bytes) -> list[WordParagraph]:
    """In reading order, with each row of a table as one paragraph."""
    import docx

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) <= FILE_BYTES:
            return list(_paragraphs(docx.Document(io.BytesIO(data))))
    except Exception:  # The zip, XML and Word layers each have errors of their own.
        raise InputError(
            "this is not a whole .docx file. Save it again from Word, or as plain text."
        ) from None
    raise InputError(f"this unpacks to over {FILE_BYTES // 10**6} MB. Save its text alone.")


def _paragraphs(container: Any) -> Iterator[WordParagraph]:
    for item in container.iter_inner_content():
        if hasattr(item, "rows"):
            for row in item.rows:
                # A merged cell comes once for each column that it spans.
                cells = {cell._tc: cell for cell in row.cells}.values()
                texts = (one.text for cell in cells for one in _paragraphs(cell))
                yield WordParagraph(" ".join(filter(None, texts)), "", True)
            continue
        style = (item.style.name or "").lower() if item.style else ""
        # `item.text` would leave out what was inserted with changes tracked.
        runs = item._p.xpath(".//w:r[not(ancestor::w:moveFrom or ancestor::w:txbxContent)]")
        text = " ".join("".join(run.text for run in runs).split())
        yield WordParagraph(text, style, style.startswith("list") or bool(item._p.xpath("w:pPr/w:numPr")))
