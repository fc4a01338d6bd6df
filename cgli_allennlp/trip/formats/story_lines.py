"""JSON Lines with one story on each line, where adjacent lines form a pair."""

from pathlib import Path
from typing import NamedTuple

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.io.records import checked_id, given_id, label_for, whole_number
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, State
from cgli_allennlp.trip.formats.checks import checked_conflict, padded
from cgli_allennlp.trip.types import Entity, Example, Story, Verdict

# People write their own data in this layout too, and should mend more faults than these before they train.
_IRREGULAR_SHARE = 0.1


class LabelledStory(NamedTuple):
    """Holds the story on one line, with its id and its labels."""

    id: str
    story: Story
    verdict: Verdict


def read(path: Path, records: list[tuple[int, JsonObject]]) -> list[Example]:
    """Pairs the numbered `records`. A few irregular pairs are left out, each with a warning."""
    if len(records) % 2:
        # The line that is lost could be anywhere, and every pair after it would be a wrong one.
        raise InputError(
            f"{path}, line {records[-1][0]}: this story has no partner. Add it on the next line, "
            "or restore the line that is missing above."
        )
    examples, faults = [], Faults()
    for pair in zip(records[::2], records[1::2], strict=True):
        with faults.of():
            stories = [_located_story(path, *numbered) for numbered in pair]
            with located(path, pair[1][0]):
                examples.append(as_pair(*stories))
    faults.leave_out(len(examples), "pair", _IRREGULAR_SHARE)
    return examples


def _located_story(path: Path, number: int, record: JsonObject) -> LabelledStory:
    try:
        return _story(record)
    except InputError as error:
        raise InputError(
            f"{path}, line {number}: {error} That is {label_for('story', given_id(record))}."
        ) from None


def as_pair(first: LabelledStory, second: LabelledStory) -> Example:
    """Returns the example that two stories make, of which exactly one must be plausible."""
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
