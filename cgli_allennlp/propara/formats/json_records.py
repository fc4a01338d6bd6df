"""Paragraphs as JSON objects: the data set's grids, and the predictor's input and output."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject, parse_objects, string_list, strings
from cgli_allennlp.io.records import FORMAT_VERSION, checked_id, given_id, optional_string
from cgli_allennlp.propara.formats.checks import checked_change, labelled_entity
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.summary import summarize
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


def read(path: Path, text: str, faults: Faults, words: StateWords, need_text: bool) -> list[Paragraph]:
    """Returns the paragraphs in the `text` of the file at `path`, and adds the faulty ones to `faults`."""
    paragraphs = []
    for number, record in parse_objects(path, text, faults.add):
        with faults.of(given_id(record)), located(path, number):
            paragraphs.append(from_json(record, words, need_text))
    return paragraphs


def from_json(record: JsonObject, words: StateWords | None = None, need_text: bool = True) -> Paragraph:
    """Reads one `record`. `words` notes its doubtful states. Without `need_text`, its states are enough."""
    identifier, prompt = checked_id(record), optional_string(record, "prompt")
    key = "sentence_texts" if "sentence_texts" in record else "sentences"
    if not need_text and key not in record:
        return Paragraph(identifier, (), _answers(record, words or StateWords()), prompt)
    sentences = string_list(record, key)
    entities = _entities(record, len(sentences), words or StateWords())
    paragraph = Paragraph(identifier, sentences, entities, prompt)
    check_text(sentences, paragraph.passage.entities)
    return paragraph


def to_json(paragraph: Paragraph) -> JsonObject:
    """Returns `paragraph` as the predictor writes it."""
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


def _answers(record: JsonObject, words: StateWords) -> tuple[Entity, ...]:
    entities = _entities(record, None, words)
    lengths = {len(entity.changes) for entity in entities}
    if 0 in lengths:
        raise InputError('"sentences" is missing, and so are some states. Add one or the other.')
    if len(lengths) > 1:
        raise InputError("the entities have different numbers of states. Give each one more than the steps.")
    return entities


def _labelled(name: str, states: tuple[str, ...], sentence_count: int | None) -> Entity:
    return labelled_entity(name, states, len(states) - 1 if sentence_count is None else sentence_count)


def _entities(record: JsonObject, sentence_count: int | None, words: StateWords) -> tuple[Entity, ...]:
    key = "participants" if "participants" in record else "entities"
    listed = record.get(key)
    if isinstance(listed, list) and listed and all(isinstance(item, dict) for item in listed):
        return tuple(_predicted_entity(item, sentence_count, words) for item in listed)
    names, grid = string_list(record, key), record.get("states")
    if grid is None:
        return tuple(Entity(name) for name in names)
    if not isinstance(grid, list) or len(grid) != len(names):
        raise InputError(f'"states" does not have {len(names)} rows. Give one list of states per entity.')
    return tuple(
        words.entity(_labelled(name, strings(states, f'the row of states for "{name}"'), sentence_count))
        for name, states in zip(names, grid, strict=True)
    )


def _predicted_entity(record: JsonObject, sentence_count: int | None, words: StateWords) -> Entity:
    name = record.get("name")
    if not isinstance(name, str):
        raise InputError('an entity has no "name". Add it, as a string.')
    strings([name], '"name"')
    if "states" not in record:
        return Entity(name)
    entity = _labelled(name, string_list(record, "states"), sentence_count)
    if "actions" in record:
        actions, count = string_list(record, "actions"), len(entity.changes)
        if len(actions) != count:
            raise InputError(f'"{name}" has {len(actions)} actions. Give {count}: one per sentence.')
        steps = [(action, *pair) for action, pair in zip(actions, pairwise(entity.states), strict=True)]
        state = words.for_steps(steps)
        changes = (checked_change(name, action, state(old), state(new)) for action, old, new in steps)
        entity = Entity(name, tuple(changes))
    else:
        entity = words.entity(entity)
    try:
        spans = tuple(None if span is None else Span(*map(int, span)) for span in record.get("spans", ()))
        return replace(entity, spans=spans, confidence=tuple(map(float, record.get("confidence", ()))))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f'"{name}" has malformed "spans" or "confidence". Mend or remove them.') from None
