"""The input formats, one in each file. Every file here is imported."""

from cgli_allennlp.documents.formats.base import DocumentFormat

__all__ = ["DocumentFormat"]
