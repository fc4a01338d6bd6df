"""A file for each input format. Importing one registers it."""

from cgli_allennlp.documents.formats import html, markdown, pdf, plain_text, schema_org, word
from cgli_allennlp.documents.formats.base import DocumentFormat

__all__ = ["DocumentFormat", "html", "markdown", "pdf", "plain_text", "schema_org", "word"]
