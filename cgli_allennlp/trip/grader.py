"""Scores any system's verdicts on pairs of stories, pair by pair."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject, parse_objects
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.plugin.grader import Grader, Pair, Rules, Statistic, Tally, answers_in, commonest, ratio
from cgli_allennlp.text.conflicts import Conflict
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes
from cgli_allennlp.trip.formats import json_records, official, read_examples, story_lines
from cgli_allennlp.trip.formats.attribute_lists import attributes_from_json
from cgli_allennlp.trip.scoring import (
    SIDES,
    Tier,
    aligned,
    check_gold,
    official_scores,
    single_story_scores,
    state_pairs,
    tier,
)
from cgli_allennlp.trip.types import Entity, Example

_TIERS = {one.name.lower(): one for one in Tier if one != Tier.WRONG}


class _Value(NamedTuple):
    side: str
    attribute: int
    number: int


class TripGrader(Grader):
    """Gives the official scores, and with `single_story` also how well each story is judged alone."""

    kind = "example"
    headline = (*_TIERS, "precondition_f1", "effect_f1")
    main = "verifiability"
    baseline = "always gives the gold's commonest story and conflict, and knows no state"

    def __init__(self, rules: Rules | None = None, single_story: bool = False) -> None:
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
        return read_examples(path, self._attributes)

    def checked_gold(self, items: list[Example]) -> list[Example]:
        for example in items:
            check_gold(example)
        return items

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
        return aligned(answer, gold)

    def own_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        filled = list(map(_filled, pairs))
        judged = [pair for pair in filled if self._single_story and pair[1].is_labelled_pair]
        return official_scores(filled) | (single_story_scores(judged) if judged else {})

    def trivial_answers(self, gold: Sequence[Example]) -> list[Example]:
        story = commonest(one.plausible_story for one in gold if one.is_labelled_pair)
        conflict = commonest(one.conflict for one in gold if one.conflict)
        return [_stateless(one, story, conflict) for one in gold]

    def gold_counts(self, gold: Sequence[Example]) -> dict[str, int]:
        counts = {"states": sum(story.has_states for one in gold for story in one.stories)}
        if any(one.is_labelled_pair for one in gold):
            counts["conflicts"] = sum(one.conflict is not None for one in gold)
        return counts

    def item_scores(self, pair: Pair) -> dict[str, float]:
        return official_scores([_filled(pair)])

    def tallies(self, pairs: Sequence[Pair]) -> list[Tally]:
        return [_tally(*_filled(pair)) for pair in pairs]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        tiers = {name: ratio(tallies, name, "pairs") for name in _TIERS}
        return tiers | {f"{side}_f1": _state_f1(tallies, side) for side in SIDES}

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
    stories = record.get("stories", [{}] * len(names))
    is_failure = "error" in record and "plausible_story" not in record
    if isinstance(stories, list) and len(stories) == len(names) and not is_failure:
        filled = [
            {"entities": [{"name": name} for name in own]} | story if isinstance(story, dict) else story
            for story, own in zip(stories, names, strict=True)
        ]
        record = record | {"stories": filled}
    return json_records.from_json(record, attributes)


def _filled(pair: Pair) -> tuple[Example, Example]:
    """A wrong answer picks the other story."""
    answer, gold = pair
    return answer or _stateless(gold, 1 - (gold.plausible_story or 0), None), gold


def _stateless(gold: Example, plausible_story: int | None, conflict: Conflict | None) -> Example:
    """Returns an answer that picks this story with certainty, and claims no states."""
    stories = tuple(
        replace(
            story,
            entities=tuple(Entity(entity.name) for entity in story.entities),
            plausibility=float(index == plausible_story),
        )
        for index, story in enumerate(gold.stories)
    )
    return replace(gold, stories=stories, plausible_story=plausible_story, conflict=conflict)


def _tally(answer: Example, gold: Example) -> Tally:
    reached = tier(answer, gold)
    counts: Counter[Any] = Counter({name: int(reached >= one) for name, one in _TIERS.items()})
    counts["pairs"] = int(gold.is_labelled_pair)
    for side in SIDES:
        for states, count in Counter(state_pairs([(answer, gold)], side)).items():
            for attribute, (given, right) in enumerate(zip(*states, strict=True)):
                counts[_Value(side, attribute, given)] += count
                counts[_Value(side, attribute, right)] += count
                counts[_Value(side, attribute, right), "agreed"] += 2 * count * (given == right)
    return counts


def _state_f1(tallies: Sequence[Tally], side: str) -> Statistic:
    """Equals the official F1 of the examples, with each repeated as often as its weight says."""
    values = sorted(
        {key for tally in tallies for key in tally if isinstance(key, _Value) and key.side == side}
    )
    # Shape of each: (examples, values)
    occurrences = np.array([[tally.get(value, 0) for value in values] for tally in tallies], float)
    agreed = np.array([[tally.get((value, "agreed"), 0) for value in values] for tally in tallies], float)
    attributes = [value.attribute for value in values]
    # Shape: (values, attributes)
    membership = np.equal.outer(attributes, np.unique(attributes)).astype(float)

    def f1(weights: np.ndarray) -> np.ndarray:
        occurring = weights @ occurrences
        sums = (weights @ agreed / np.maximum(occurring, 1)) @ membership
        by_attribute = sums / np.maximum((occurring > 0) @ membership, 1)
        return np.asarray(by_attribute.sum(1) / max(membership.shape[1], 1))

    return f1
