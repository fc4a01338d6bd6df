"""Scores any system's verdicts on pairs of stories, pair by pair."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.grader import Grader, Pair, Rules, Statistic, Tally, answers_in, ratio
from cgli_allennlp.io.json_lines import JsonObject, parse_objects
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes
from cgli_allennlp.trip.formats import json_records, official, read_examples, story_lines
from cgli_allennlp.trip.formats.attribute_lists import attributes_from_json
from cgli_allennlp.trip.scoring import Tier, official_scores, pair_up, single_story_scores, tier
from cgli_allennlp.trip.types import Entity, Example

_TIERS = {one.name.lower(): one for one in Tier if one != Tier.WRONG}


class TripGrader(Grader):
    """Gives the official scores, and with `single_story` also how well each story is judged alone."""

    kind = "example"

    def __init__(self, rules: Rules, single_story: bool = False) -> None:
        super().__init__(rules)
        self._single_story = single_story
        # For a gold that lists none of its own.
        self._attributes = ATTRIBUTES
        # A pipe can be read only once.
        self._text = cache(read_text)

    def preview(self, path: Path) -> None:
        if not split_selection(path)[1]:
            self._attributes = _listed_attributes(path, self._text(path)) or ATTRIBUTES

    def read_gold(self, path: Path) -> list[Example]:
        gold = read_examples(path, self._attributes)
        with located(f"{path} against itself"):
            pair_up(gold, gold)
        return gold

    def read_answers(self, path: Path, gold: Mapping[str, Example], faults: Faults) -> list[Example]:
        if split_selection(path)[1]:
            return read_examples(path)
        text = self._text(path)
        if (whole := official.parse(text)) is not None:
            with located(path):
                return official.read(whole, "")
        records = list(parse_objects(path, text, faults.add))
        if records and "plausible" in records[0][1] and "sentence_texts" in records[0][1]:
            return story_lines.read(path, records)
        attributes = _listed_attributes(path, text) or next(iter(gold.values())).attributes
        return answers_in(path, records, partial(_answer, attributes), gold, faults)

    def aligned(self, answer: Example, gold: Example) -> Example:
        (pair,) = pair_up([answer], [gold])
        return pair[0]

    def scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        filled = list(map(_filled, pairs))
        return official_scores(filled) | (single_story_scores(filled) if self._single_story else {})

    def item_scores(self, pair: Pair) -> dict[str, float]:
        return official_scores([_filled(pair)])

    def tallies(self, pairs: Sequence[Pair]) -> list[Tally]:
        reached = [tier(*_filled(pair)) for pair in pairs]
        return [{"pairs": 1, **{name: each >= one for name, one in _TIERS.items()}} for each in reached]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        return {name: ratio(tallies, name, "pairs") for name in _TIERS}

    def family(self, gold: Example) -> Hashable:
        return gold.base_story


def _listed_attributes(path: Path, text: str) -> Attributes | None:
    """Returns the first list of attributes in a file. Its faults are reported when its answers are read."""
    with suppress(InputError):
        for _, record in parse_objects(path, text, lambda error: None) if '"attributes"' in text else ():
            if record.get("attributes") is not None:
                return attributes_from_json(record["attributes"])
    return None


def _answer(attributes: Attributes, record: JsonObject, gold: Example | None) -> Example:
    """A story that names no entities, or is left out, claims no states for the gold's."""
    names = [[entity.name for entity in story.entities] for story in gold.stories] if gold else [[], []]
    stories = record.get("stories", [{}, {}])
    is_failure = "error" in record and "plausible_story" not in record
    if isinstance(stories, list) and len(stories) == len(names) and not is_failure:
        filled = [
            {"entities": [{"name": name} for name in own]} | story if isinstance(story, dict) else story
            for story, own in zip(stories, names, strict=True)
        ]
        record = record | {"stories": filled}
    return json_records.from_json(record, attributes)


def _filled(pair: Pair) -> tuple[Example, Example]:
    """A wrong answer picks the other story with certainty, and claims no states."""
    answer, gold = pair
    if answer:
        return answer, gold
    stories = tuple(
        replace(
            story,
            entities=tuple(Entity(entity.name) for entity in story.entities),
            plausibility=float(index != gold.plausible_story),
        )
        for index, story in enumerate(gold.stories)
    )
    return replace(gold, stories=stories, plausible_story=1 - gold.plausible_story, conflict=None), gold
