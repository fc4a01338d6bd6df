"""Examples as JSON objects: the predictor's input and output."""

from dataclasses import asdict, replace

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.io.records import (
    FORMAT_VERSION,
    checked_id,
    object_list,
    optional_number,
    optional_string,
    whole_number,
)
from cgli_allennlp.text.conflicts import Conflict, Reason
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, State, unknown_state
from cgli_allennlp.trip.formats.attribute_lists import attributes_from_json, attributes_json, value_index
from cgli_allennlp.trip.formats.checks import checked_conflict, padded
from cgli_allennlp.trip.types import Entity, Example, Story

# Stands in for the length of a story that comes without its sentences.
_ANY_LENGTH = 10**6


def story_records(record: JsonObject) -> list[JsonObject]:
    """Returns the stories of `record`. A lone story need not be wrapped in "stories"."""
    if "stories" not in record and record.keys() & {"sentences", "sentence_texts", "text"}:
        return [record]
    stories = object_list(record, "stories")
    if len(stories) not in (1, 2):
        raise InputError(f"there are {len(stories)} stories. Give one, or two to compare.")
    return stories


def from_json(record: JsonObject, attributes: Attributes = ATTRIBUTES) -> Example:
    """Reads a record, whose states are in terms of `attributes` unless it lists its own."""
    identifier, stories = checked_id(record), []
    if record.get("attributes") is not None:
        attributes = attributes_from_json(record["attributes"])
    for number, story in enumerate(story_records(record), 1):
        with located(f"story {number}"):
            stories.append(_story(story, attributes))
    if record.get("plausible_story") is None or len(stories) == 1:
        return Example(identifier, tuple(stories), attributes=attributes)
    plausible = whole_number(record["plausible_story"], '"plausible_story"', range(2))
    conflict = _conflict(record, stories[1 - plausible])
    return Example(identifier, tuple(stories), plausible, conflict, attributes=attributes)


def to_json(example: Example) -> JsonObject:
    """Returns a record that can be read by itself, so it lists any attributes other than TRIP's."""
    attributes = example.attributes
    return {
        "format_version": FORMAT_VERSION,
        "id": example.id,
        "plausible_story": example.plausible_story,
        "conflict": example.conflict and list(example.conflict),
        "stories": [
            {
                "sentences": list(story.sentences),
                "plausibility": story.plausibility,
                "conflict": story.conflict and list(story.conflict),
                "conflict_confidence": story.conflict_confidence,
                "reason": story.reason and asdict(story.reason),
                "reason_confidence": story.reason_confidence,
                "entities": [
                    {
                        "name": entity.name,
                        "preconditions": [named_values(one, attributes) for one in entity.preconditions],
                        "effects": [named_values(one, attributes) for one in entity.effects],
                    }
                    for entity in story.entities
                ],
            }
            for story in example.stories
        ],
        **({} if attributes == ATTRIBUTES else {"attributes": attributes_json(attributes)}),
    }


def named_values(state: State, attributes: Attributes = ATTRIBUTES) -> dict[str, str]:
    """Returns the known values of `state`, by the names that `attributes` gives them."""
    return {
        attribute.name: attribute.values[value - 1]
        for attribute, value in zip(attributes, state, strict=True)
        if value
    }


def _story(record: JsonObject, attributes: Attributes) -> Story:
    text_key = "sentence_texts" if "sentence_texts" in record else "sentences"
    key = "participants" if "participants" in record else "entities"
    listed = record.get(key)
    is_predicted = isinstance(listed, list) and all(isinstance(item, dict) for item in listed)
    sentences = () if is_predicted and text_key not in record else string_list(record, text_key)
    if is_predicted:
        entities = tuple(_entity(item, len(sentences), attributes) for item in record[key])
    else:
        entities = tuple(map(Entity, string_list(record, key)))
    story = Story(sentences, entities)
    if text_key in record:
        check_text(sentences, story.passage.entities)
    return replace(
        story,
        plausibility=optional_number(record, "plausibility"),
        conflict=_conflict(record, story),
        reason=None if record.get("reason") is None else reason_from_json(record["reason"], len(entities)),
        conflict_confidence=optional_number(record, "conflict_confidence"),
        reason_confidence=optional_number(record, "reason_confidence"),
    )


def _conflict(record: JsonObject, story: Story) -> Conflict | None:
    if record.get("conflict") is None:
        return None
    return checked_conflict(record["conflict"], len(story.sentences) or _ANY_LENGTH)


def reason_from_json(record: object, entity_count: int) -> Reason:
    """Reads the reason in `record`, whose entity must be one of `entity_count`."""
    if not isinstance(record, dict):
        raise InputError('"reason" is not an object. Mend it, or write null.')
    entity = whole_number(record.get("entity"), "the reason's entity", range(entity_count))
    return Reason(entity, *(optional_string(record, key) for key in ("attribute", "effect", "precondition")))


def _entity(record: JsonObject, sentence_count: int, attributes: Attributes) -> Entity:
    name = optional_string(record, "name")
    if "preconditions" not in record and "effects" not in record:
        return Entity(name)
    with located(f'"{name}"'):
        sides = [
            [state_from_json(state, attributes) for state in object_list(record, key)]
            for key in ("preconditions", "effects")
        ]
    length = sentence_count or max(map(len, sides))
    return Entity(name, *(padded(name, side, length, unknown_state(attributes)) for side in sides))


def state_from_json(record: JsonObject, attributes: Attributes) -> State:
    """Reads the values that `record` names for some of `attributes`. The others are unknown."""
    state, names = list(unknown_state(attributes)), [attribute.name for attribute in attributes]
    for name, value in record.items():
        if name not in names:
            raise InputError(
                f'"{name}" is not an attribute. Choose from: {", ".join(names)}. '
                "Or list your own as \"attributes\" in the file's first object or the reader's config."
            )
        index = names.index(name)
        state[index] = value_index(name, attributes[index].values, value)
    return tuple(state)
