"""JSON Lines with one story on each line, where adjacent lines form a pair."""

from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.io.records import checked_id, whole_number
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, State
from cgli_allennlp.trip.formats.checks import checked_conflict, padded
from cgli_allennlp.trip.types import Entity, Example, Story, Verdict


class LabelledStory(NamedTuple):
    id: str
    story: Story
    verdict: Verdict


def read(path: Path, records: list[tuple[int, JsonObject]]) -> list[Example]:
    stories, examples = [], []
    for number, record in records:
        with located(path, number):
            stories.append(_story(record))
            if len(stories) == 2:
                examples.append(as_pair(*stories))
                stories.clear()
    if stories:
        raise InputError(
            f"{path}, line {records[-1][0]}: this story has no partner. Add it on the next line."
        )
    return examples


def as_pair(first: LabelledStory, second: LabelledStory) -> Example:
    if first.verdict.is_plausible == second.verdict.is_plausible:
        raise InputError(
            f'"{first.id}" and "{second.id}" are both {"" if first.verdict.is_plausible else "im"}plausible. '
            "Pair each plausible story with an implausible one."
        )
    plausible = int(second.verdict.is_plausible)
    conflict = (first, second)[1 - plausible].verdict.conflict
    return Example(f"{first.id}|{second.id}", (first.story, second.story), plausible, conflict)


def _story(record: JsonObject) -> LabelledStory:
    sentences, names = string_list(record, "sentence_texts"), string_list(record, "participants")
    check_text(sentences, names)
    is_plausible, conflicts, grid = (
        record.get("plausible"),
        record.get("confl_pairs") or [],
        record.get("states"),
    )
    if not isinstance(is_plausible, bool):
        raise InputError('"plausible" is neither true nor false. Write one of those.')
    if not isinstance(conflicts, list):
        raise InputError('"confl_pairs" is not a list. Write it as [[0, 2]].')
    if grid is None:
        entities = tuple(map(Entity, names))
    elif isinstance(grid, list) and len(grid) == len(names):
        entities = tuple(_entity(name, rows, len(sentences)) for name, rows in zip(names, grid, strict=True))
    else:
        raise InputError(f'"states" does not have {len(names)} rows. Give one list per participant.')
    conflict = checked_conflict(conflicts[-1], len(sentences)) if conflicts and not is_plausible else None
    return LabelledStory(str(checked_id(record)), Story(sentences, entities), Verdict(is_plausible, conflict))


def _entity(name: str, rows: object, sentence_count: int) -> Entity:
    if not isinstance(rows, list) or not all(isinstance(row, list) and len(row) == 2 for row in rows):
        raise InputError(f'the states of "{name}" are malformed. Give [precondition, effect] per sentence.')
    sides = ([_state(name, row[side]) for row in rows] for side in (0, 1))
    return Entity(name, *(padded(name, states, sentence_count) for states in sides))


def _state(name: str, values: object) -> State:
    if not isinstance(values, list) or len(values) != len(ATTRIBUTES):
        raise InputError(
            f'a state of "{name}" is malformed. Give {len(ATTRIBUTES)} numbers, one per attribute.'
        )
    return tuple(
        whole_number(value, f'the {attribute.name} of "{name}"', range(len(attribute.values) + 1))
        for value, attribute in zip(values, ATTRIBUTES, strict=True)
    )
