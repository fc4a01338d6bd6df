"""Users' documents, from files, folders, JSON Lines and standard input."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BufferedReader
from itertools import chain
from pathlib import Path

from cgli_allennlp.documents.document import Anchor, Document, Failure, Kind, Part, Source
from cgli_allennlp.documents.layout import Block, arranged, text_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, object_lines, parse_line, string_list, strings
from cgli_allennlp.io.limits import FILE_BYTES, check_size
from cgli_allennlp.io.records import Identifier, checked_id, optional_string
from cgli_allennlp.io.text_files import LINE_END, STANDARD_INPUT, decoded, lines_of, opened, opening
from cgli_allennlp.io.word_files import word_paragraphs
from cgli_allennlp.text.list_markers import LIST_MARKER
from cgli_allennlp.text.passage import check_text

logger = logging.getLogger(__name__)

_RECORD_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".docx", *_RECORD_SUFFIXES}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|lzma)$")
_RECORD_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_OTHER_FORMATS = {b"%PDF": "PDF", b"{\\rtf": "RTF", b"\xd0\xcf\x11\xe0": "old Word"}


def _document(identifier: Identifier, text: str, blocks: Iterable[Block]) -> Document:
    starts, parts = [0, *(end.end() for end in LINE_END.finditer(text))], []
    for block in blocks:
        line, written = bisect_right(starts, block.start), text[block.start : block.end]
        source = Source(line, block.start, block.end, block.start - starts[line - 1] + 1)
        anchors = (
            Anchor(end.end(), number, 1) for number, end in enumerate(LINE_END.finditer(written), line + 1)
        )
        parts.append(Part(Kind(block.kind), written, Rewritten.plain(written), source, tuple(anchors)))
    title = next((part.written for part in parts if part.kind == Kind.TITLE), "")
    return Document(identifier, text, tuple(parts), title)


def from_text(text: str, identifier: Identifier = None) -> Document:
    check_size(len(text), "characters")
    strings([text], "the text")
    return _document(identifier, text, arranged(text, text_blocks(text)))


def from_record(record: JsonObject) -> Document:
    identifier = checked_id(record)
    if key := next((key for key in ("sentences", "sentence_texts") if key in record), None):
        sentences = string_list(record, key)
        check_text(sentences, ())
        supplies = string_list(record, "supplies") if record.get("supplies") else ()
        blocks = list(_consecutive([*sentences, *supplies]))
        blocks[len(sentences) :] = [replace(block, kind=Kind.SUPPLY) for block in blocks[len(sentences) :]]
        document = _document(identifier, "\n".join([*sentences, *supplies]), blocks)
    elif "text" in record:
        document = from_text(optional_string(record, "text"), identifier)
    else:
        raise InputError('this has neither "text" nor "sentences". Add one of them.')
    names = "participants" if "participants" in record else "entities"
    entities = None if record.get(names) is None else string_list(record, names)
    return replace(
        document,
        title=optional_string(record, "title") or optional_string(record, "prompt") or document.title,
        entities=entities,
    )


def read_documents(path: Path) -> Iterator[Document | Failure]:
    """A document that cannot be read is a `Failure`, and the rest go on."""
    name = "<stdin>" if path == STANDARD_INPUT else str(path)
    try:
        if path.is_dir():
            yield from chain.from_iterable(map(read_documents, _files_in(path)))
            return
        # It is opened once, since a pipe cannot be read twice.
        with opened(path) as file:
            if _suffix(path) in _RECORD_SUFFIXES or _RECORD_START.match(opening(file)):
                yield from _records(file, name)
            else:
                yield replace(_whole_file(file, name), id=name, file=name)
    except InputError as error:
        yield Failure(name, str(error))


def _files_in(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        # Word keeps a "~$" file beside each open document.
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    if others := [file for file in files if _suffix(file) not in _SUFFIXES]:
        logger.warning(
            "%s: %d files of other kinds are left out, such as %s.", folder, len(others), others[0].name
        )
    if len(others) == len(files):
        raise InputError(f"{folder}: this folder has no {', '.join(sorted(_SUFFIXES))} file. Name the files.")
    return [file for file in files if _suffix(file) in _SUFFIXES]


def _suffix(path: Path) -> str:
    return Path(_COMPRESSED.sub("", path.name.lower())).suffix


def _records(file: BufferedReader, name: str) -> Iterator[Document | Failure]:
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


def _whole_file(file: BufferedReader, name: str) -> Document:
    data = file.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise InputError(f"{name}: this is over {FILE_BYTES // 10**6} MB. Split it into documents.")
    if kind := next((kind for mark, kind in _OTHER_FORMATS.items() if data.startswith(mark)), None):
        raise InputError(f"{name}: {kind} files are not read. Save it as .docx or plain text.")
    is_word = _suffix(Path(name)) == ".docx" or data.startswith(b"PK\x03\x04")
    text = "" if is_word else decoded(data, name)
    with located(name):
        return _word_document(data) if is_word else from_text(text)


def _word_document(data: bytes) -> Document:
    """Its text has a line for each paragraph."""
    paragraphs = word_paragraphs(data)
    text, blocks = "\n".join(paragraph.text for paragraph in paragraphs), []
    check_size(len(text), "characters")
    for paragraph, block in zip(paragraphs, _consecutive([one.text for one in paragraphs]), strict=True):
        if paragraph.style.startswith(("title", "subtitle", "heading")):
            blocks.append(replace(block, kind=Kind.HEADING))
        else:
            typed = LIST_MARKER.match(paragraph.text)
            is_numbered = "number" in paragraph.style or (typed and any(map(str.isalnum, typed.group())))
            marker = "number" if is_numbered else "bullet" if typed or paragraph.is_listed else ""
            blocks.append(replace(block, start=block.start + (typed.end() if typed else 0), marker=marker))
    return _document(None, text, arranged(text, blocks))


def _consecutive(lines: Sequence[str]) -> Iterator[Block]:
    start = 0
    for line in lines:
        yield Block(Kind.STEP, start, start + len(line))
        start += len(line) + 1
