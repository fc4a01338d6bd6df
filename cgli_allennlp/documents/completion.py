"""Fills in what a predictor's input leaves out: its sentences, and its entities."""

import logging
from collections.abc import Callable, Sequence

from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.formats.plain_text import text_page
from cgli_allennlp.documents.parts import document_of
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import TextInput
from cgli_allennlp.io.shapes import parse
from cgli_allennlp.text.passage import check_text

logger = logging.getLogger(__name__)


def with_sentences(record: JsonObject) -> JsonObject:
    """Splits a record's "text" into the sentences of its steps. A title becomes the prompt."""
    if "text" not in record or record.keys() & {"sentences", "sentence_texts"}:
        return record
    document = document_of(text_page(parse(TextInput, record).text or ""))
    for unread in document.unread:
        logger.warning("line %d of the text: %s", unread.line, unread.message)
    found = {"prompt": document.title, "title": document.title, "supplies": document.texts(Kind.SUPPLY)}
    return found | record | {"sentences": document.texts(Kind.STEP)}


def completed(record: JsonObject, find_entities: Callable[[Sequence[str], str], list[str]]) -> JsonObject:
    """Returns `record` with its sentences, and with the entities that are found if it names none."""
    record = with_sentences(record)
    if record.get("entities") is not None or "participants" in record:
        return record
    given = parse(TextInput, record)
    if given.sentences is None:
        raise InputError('"sentences" is missing. Add it, as a list of strings, or give "text".')
    check_text(given.sentences, ())
    return record | {"entities": find_entities(given.sentences, given.prompt)}
