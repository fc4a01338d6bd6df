"""Word documents. Lines and offsets count in a text that has a line for each paragraph."""

import re

from cgli_allennlp.documents.blocks import Page
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.io.errors import InputError


@DocumentFormat.register("word")
class Word(DocumentFormat):
    """Reads a .docx file, with its headings, lists and tables."""

    suffixes = (".docx",)
    signature = re.compile(rb"PK\x03\x04")

    def read(self, data: bytes, name: str) -> Page:
        from cgli_allennlp.documents.formats.word.blocks import word_page

        try:
            return word_page(data)
        except InputError:
            raise
        except Exception:  # The zip, XML and Word layers each have errors of their own.
            raise InputError(
                "this is not a whole .docx file. Save it again from Word, or as plain text."
            ) from None
