"""Paragraphs as JSON objects: the data set's grids, and the predictor's input and output."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, parse_objects, string_list, strings
from cgli_allennlp.io.records import FORMAT_VERSION, checked_id, optional_string
from cgli_allennlp.propara.formats.checks import checked_change, labelled_entity
from cgli_allennlp.propara.summary import summarize
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


def read(path: Path, text: str) -> list[Paragraph]:
    paragraphs = []
    for number, record in parse_objects(path, text):
        with located(path, number):
            paragraphs.append(from_json(record))
    return paragraphs


def from_json(record: JsonObject) -> Paragraph:
    identifier, prompt = checked_id(record), optional_string(record, "prompt")
    sentences = string_list(record, "sentence_texts" if "sentence_texts" in record else "sentences")
    entities = _entities(record, len(sentences))
    paragraph = Paragraph(identifier, sentences, entities, prompt)
    check_text(sentences, paragraph.passage.entities)
    return paragraph


def to_json(paragraph: Paragraph) -> JsonObject:
    summary = summarize(paragraph.entities)
    return {
        "format_version": FORMAT_VERSION,
        "id": paragraph.id,
        **({"prompt": paragraph.prompt} if paragraph.prompt else {}),
        "sentences": list(paragraph.sentences),
        "entities": [
            {
                "name": entity.name,
                "states": list(entity.states),
                "spans": [span and list(span) for span in entity.spans],
                "actions": [action.value for action in entity.actions],
                "confidence": list(entity.confidence),
            }
            for entity in paragraph.entities
        ],
        "summary": {
            "inputs": list(summary.inputs),
            "outputs": list(summary.outputs),
            "conversions": [
                {
                    "step": conversion.step,
                    "destroyed": list(conversion.destroyed),
                    "created": list(conversion.created),
                    "locations": list(conversion.locations),
                }
                for conversion in summary.conversions
            ],
            "moves": [
                {"entity": move.entity, "step": move.step, "from": move.origin, "to": move.destination}
                for move in summary.moves
            ],
        },
    }


def _entities(record: JsonObject, sentence_count: int) -> tuple[Entity, ...]:
    key = "participants" if "participants" in record else "entities"
    listed = record.get(key)
    if isinstance(listed, list) and listed and all(isinstance(item, dict) for item in listed):
        return tuple(_predicted_entity(item, sentence_count) for item in listed)
    names, grid = string_list(record, key), record.get("states")
    if grid is None:
        return tuple(Entity(name) for name in names)
    if not isinstance(grid, list) or len(grid) != len(names):
        raise InputError(f'"states" does not have {len(names)} rows. Give one list of states per entity.')
    return tuple(
        labelled_entity(name, strings(states, f'the row of states for "{name}"'), sentence_count)
        for name, states in zip(names, grid, strict=True)
    )


def _predicted_entity(record: JsonObject, sentence_count: int) -> Entity:
    name = record.get("name")
    if not isinstance(name, str):
        raise InputError('an entity has no "name". Add it, as a string.')
    strings([name], '"name"')
    if "states" not in record:
        return Entity(name)
    entity = labelled_entity(name, string_list(record, "states"), sentence_count)
    if "actions" in record:
        actions = string_list(record, "actions")
        if len(actions) != sentence_count:
            raise InputError(f'"{name}" has {len(actions)} actions. Give {sentence_count}: one per sentence.')
        steps = zip(actions, pairwise(entity.states), strict=True)
        entity = Entity(name, tuple(checked_change(name, action, *pair) for action, pair in steps))
    try:
        spans = tuple(None if span is None else Span(*map(int, span)) for span in record.get("spans", ()))
        return replace(entity, spans=spans, confidence=tuple(map(float, record.get("confidence", ()))))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f'"{name}" has malformed "spans" or "confidence". Mend or remove them.') from None
