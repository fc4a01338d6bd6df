"""Reads users' documents from strings, JSON records, files, folders and standard input."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cgli_allennlp.documents.document import Document, Failure, Kind, Unread
from cgli_allennlp.documents.folders import RECORD_SUFFIXES, files_in, is_same_file, readable_name, suffix_of
from cgli_allennlp.documents.formats import DocumentFormat
from cgli_allennlp.documents.formats.markdown import Markdown
from cgli_allennlp.documents.formats.plain_text import PlainText, text_page
from cgli_allennlp.documents.formats.schema_org import SchemaOrg, is_schema_org, schema_page
from cgli_allennlp.documents.language import language_doubts
from cgli_allennlp.documents.parts import document_of, with_given
from cgli_allennlp.documents.structure.headings import names_equipment
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, object_lines, parse_line, string_list, strings
from cgli_allennlp.io.limits import FILE_BYTES, check_size
from cgli_allennlp.io.records import Identifier, checked_id, optional_string
from cgli_allennlp.io.text_files import STANDARD_INPUT, lines_of, opened, opening, read_bytes
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spelling import is_blank

_RECORD_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_JSON_LD_START = re.compile(r'\s*(\[\s*)?\{\s*"@(?:context|graph|type)"')
_SUPPLY_KEYS = ("supplies", "ingredients", "materials", "reagents", "parts", "tools", "equipment")
# Python has no well-kept parser for these, and as plain text they would be misread.
_REFUSED = {
    **dict.fromkeys(
        (".adoc", ".asciidoc"), "AsciiDoc files are not read. Convert it to HTML, as `asciidoctor FILE` does."
    ),
    ".cook": "Cooklang files are not read. Convert it to Markdown with CookCLI, or add a format in a plugin.",
}
_OTHER_FORMATS = {b"{\\rtf": "RTF", b"\xd0\xcf\x11\xe0": "old Word"}


def from_text(text: str, identifier: Identifier = None) -> Document:
    """Reads plain text or Markdown."""
    strings([text], "the text")
    return _checked(replace(document_of(text_page(text)), id=identifier))


def from_record(record: JsonObject) -> Document:
    """Reads a JSON object, taking its `sentences` and `supplies` as they stand."""
    identifier = checked_id(record)
    if key := next((key for key in ("sentences", "sentence_texts") if key in record), None):
        check_text(string_list(record, key), ())
        document = with_given(Document(None, "", ()), Kind.STEP, string_list(record, key))
    elif is_schema_org(record) and not (
        "text" in record and record.keys().isdisjoint({"@context", "@graph"})
    ):
        document = document_of(schema_page(json.dumps(record, ensure_ascii=False)))
        # This key is one of schema.org's too, and so is read already.
        record = {key: value for key, value in record.items() if key != "ingredients"}
    elif "text" in record:
        document = document_of(text_page(optional_string(record, "text")))
    else:
        raise InputError('this has neither "text" nor "sentences". Add one of them.')
    for heading in filter(lambda key: _lists_supplies(record, key), _SUPPLY_KEYS):
        supplies = string_list(record, heading)
        for number, supply in enumerate(supplies, 1):
            if is_blank(supply):
                raise InputError(f"supply {number} of {len(supplies)} is blank. Fill it in or remove it.")
        document = with_given(document, Kind.SUPPLY, supplies, is_equipment=names_equipment(heading))
    names = "participants" if "participants" in record else "entities"
    title = optional_string(record, "title") or optional_string(record, "prompt") or document.title
    check_size(len(title), "characters in one sentence")
    entities = None if record.get(names) is None else string_list(record, names)
    unread = [
        Unread(f'"{key}" is not read, because it is not a list of strings.')
        for key in _SUPPLY_KEYS
        if record.get(key) and not _lists_supplies(record, key)
    ]
    document = replace(document, unread=(*document.unread, *unread))
    return _checked(replace(document, id=identifier, title=title, entities=entities))


def _lists_supplies(record: JsonObject, key: str) -> bool:
    """Under another name than "supplies", a value of another shape is the user's own data."""
    value = record.get(key)
    is_strings = isinstance(value, list) and all(isinstance(one, str) for one in value)
    return is_strings or (key == "supplies" and value is not None)


def read_documents(path: Path, name: str = "") -> Iterator[Document | Failure]:
    """Yields the documents of a file or a folder. A bad one is a `Failure`, and the rest go on.

    A `name` takes the place of the file's own, and so chooses its format.
    """
    name = readable_name(name or ("<stdin>" if path == STANDARD_INPUT else str(path)))
    try:
        if os.path.isdir(path):  # noqa: PTH112 Path.is_dir raises for a file that may not be examined.
            for one in files_in(path):
                yield from [one] if isinstance(one, Failure) else read_documents(one)
        elif is_same_file(path, sys.stdout):
            raise InputError(f"{name}: the output is going to this file. Send it to another.")
        else:
            # It is opened once, since a pipe cannot be read twice.
            with opened(path) as file:
                yield from _file_documents(file, name)
    except InputError as error:
        yield Failure(name, readable_name(str(error)))


def documents_in(data: bytes, name: str) -> Iterator[Document | Failure]:
    """Is `read_documents` for a file's content."""
    name = readable_name(name)
    try:
        yield from _file_documents(io.BufferedReader(io.BytesIO(data), len(data) + 1), name)
    except InputError as error:
        yield Failure(name, readable_name(str(error)))


def _file_documents(file: io.BufferedReader, name: str) -> Iterator[Document | Failure]:
    suffix, start = suffix_of(Path(name)), opening(file)
    named = DocumentFormat.by_suffix().get(suffix)
    if _JSON_LD_START.match(start) and suffix not in (".jsonl", ".ndjson") and "schema.org" in start:
        named = SchemaOrg
    elif suffix in RECORD_SUFFIXES or (_RECORD_START.match(start) and named in (None, PlainText, Markdown)):
        yield from _records(file, name)
        return
    data = read_bytes(file, name, FILE_BYTES)
    if kind := next((kind for mark, kind in _OTHER_FORMATS.items() if data.startswith(mark)), None):
        raise InputError(f"{name}: {kind} files are not read. Save it as .docx or plain text.")
    chosen = DocumentFormat.by_signature(data) or named
    if chosen is None and suffix in _REFUSED:
        raise InputError(f"{name}: {_REFUSED[suffix]}")
    try:
        document = _checked(document_of((chosen or PlainText)().read(data, name)))
    except InputError as error:
        # An error of decoding has the file's name already.
        raise InputError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None
    if chosen is None and re.fullmatch(r"\.[a-z]\w*", suffix):
        unknown = Unread(f"No format reads {suffix} files, so this is read as plain text, markup and all.")
        document = replace(document, unread=(unknown, *document.unread))
    yield replace(document, id=name, file=name)


def _records(file: io.BufferedReader, name: str) -> Iterator[Document | Failure]:
    number = 0
    for line in object_lines(name, lines_of(file, name)):
        number = line.number
        identifier: Identifier = f"{name}:{number}"
        try:
            with located(name, number):
                record = parse_line(line)
                identifier = identifier if checked_id(record) is None else checked_id(record)
                document = from_record(record)
        except InputError as error:
            yield Failure(identifier, str(error))
        else:
            yield replace(document, id=identifier, file=name, line=number)
    if not number:
        raise InputError(f"{name}: the file is empty. Add a document, or check the path.")


def _checked(document: Document) -> Document:
    check_size(len(document.steps), "sentences")
    return replace(document, unread=(*document.unread, *language_doubts(document)))
