"""Keeps one format from being written under the name of another."""

from collections.abc import Collection
from mimetypes import MimeTypes
from pathlib import Path

from cgli_allennlp.io.errors import InputError

JSON_LINES = (".jsonl", ".ndjson", ".json", ".txt")
# Formats of documents, data and configs that Python's own table lacks.
_UNLISTED = (
    ".adoc .cook .docx .jsonl .jsonld .jsonnet .lzma .markdown .md .ndjson .ods .odt .parquet .rst .rtf "
    ".sarif .tgz .th .toml .xlsx .yaml .yml .zst"
)


def check_suffix(output: Path | None, allowed: Collection[str], otherwise: str = "") -> None:
    """Refuses a suffix that names a format and is not `allowed`. `otherwise` is a second way to mend that."""
    suffix = output.suffix.lower() if output else ""
    if not suffix or suffix in allowed:
        return
    table = MimeTypes()
    if suffix in {*table.types_map[True], *table.encodings_map, *_UNLISTED.split()}:
        raise InputError(
            f"{output}: {suffix} names a format that this would not be written in. "
            f"End the name in one of {', '.join(sorted(allowed))}{otherwise and f', or {otherwise}'}."
        )
