"""JSON Lines with one story on each line, where adjacent lines form a pair."""

from pathlib import Path
from typing import NamedTuple

from pydantic import StrictBool

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Record, given_id, label_for
from cgli_allennlp.io.shapes import Strings, parse, within
from cgli_allennlp.text.conflicts import Conflict, checked_conflict
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, State, padded
from cgli_allennlp.trip.types import Entity, Example, Story, Verdict

# People write their own data in this layout too, and should mend more faults than these before they train.
_IRREGULAR_SHARE = 0.1


class LabelledStory(NamedTuple):
    """Holds the story on one line, with its id and its labels."""

    id: str
    story: Story
    verdict: Verdict


class StoryLine(Record):
    sentence_texts: Strings
    participants: Strings
    plausible: StrictBool
    confl_pairs: tuple[Conflict, ...] = ()
    # For each participant and sentence, a precondition and an effect.
    states: tuple[tuple[tuple[State, State], ...], ...] | None = None

    def labelled(self) -> LabelledStory:
        sentences, names = self.sentence_texts, self.participants
        check_text(sentences, names)
        if self.states is None:
            entities = tuple(map(Entity, names))
        elif len(self.states) == len(names):
            entities = tuple(_entity(*row, len(sentences)) for row in zip(names, self.states, strict=True))
        else:
            raise InputError(f'"states" does not have {len(names)} rows. Give one list per participant.')
        has_conflict = self.confl_pairs and not self.plausible
        conflict = checked_conflict(self.confl_pairs[-1], len(sentences)) if has_conflict else None
        return LabelledStory(str(self.id), Story(sentences, entities), Verdict(self.plausible, conflict))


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
        return parse(StoryLine, record).labelled()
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


def _entity(name: str, rows: tuple[tuple[State, State], ...], sentence_count: int) -> Entity:
    sides = ([_checked(name, row[side]) for row in rows] for side in (0, 1))
    return Entity(name, *(padded(name, states, sentence_count) for states in sides))


def _checked(name: str, state: State) -> State:
    if len(state) != len(ATTRIBUTES):
        raise InputError(
            f'a state of "{name}" is malformed. Give {len(ATTRIBUTES)} numbers, one per attribute.'
        )
    for value, attribute in zip(state, ATTRIBUTES, strict=True):
        if value:
            within(value, f'the {attribute.name} of "{name}"', range(len(attribute.values) + 1))
    return state
