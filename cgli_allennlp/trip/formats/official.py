"""The official files: `www_2s_new.json`, which has pairs, and `www.json`, which has stories."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from cgli_allennlp.io import shapes
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.selection import SPLITS
from cgli_allennlp.text.conflicts import checked_conflict
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX, UNKNOWN, padded
from cgli_allennlp.trip.formats.story_lines import LabelledStory, as_pair
from cgli_allennlp.trip.types import Entity, Example, Story, Verdict

KINDS = ("cloze", "order")

# The precondition and effect that each raw label stands for.
_RAW_LABELS = ((0, 0), (1, 1), (2, 2), (2, 1), (1, 2), (0, 1), (0, 2), (1, 0), (2, 0))


class OfficialStory(shapes.Shape):
    example_id: Any
    sentences: shapes.Strings
    plausible: bool
    # The file's own "confl_pairs" can disagree with these two, which the official scorer uses.
    confl_sents: tuple[int, ...]
    breakpoint: int | None = None
    # For each sentence and attribute, entities with their raw labels.
    states: list[dict[str, list[tuple[str, int]]]]

    def labelled(self, pair_id: str) -> LabelledStory:
        story = Story(self.sentences, _entities(self.states, len(self.sentences)))
        check_text(story.sentences, story.passage.entities)
        if self.confl_sents and self.breakpoint is None:
            raise InputError('"breakpoint" is missing. Add it, as a sentence index.')
        later = self.breakpoint or 0
        earlier = [index for index in self.confl_sents if index < later]
        conflict = checked_conflict((max(earlier), later), len(story.sentences)) if earlier else None
        return LabelledStory(f"{pair_id}-{self.example_id}", story, Verdict(self.plausible, conflict))


def parse(text: str) -> Any:
    """Returns the file's one JSON value if it is laid out by split, and else None."""
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        return None
    parts = whole if isinstance(whole, list) else [whole]
    by_split = all(isinstance(part, dict) and part and set(part) <= set(SPLITS) for part in parts)
    return whole if by_split and 1 <= len(parts) <= len(KINDS) else None


def read(whole: Any, selection: str) -> list[Example]:
    """Returns the pairs in a parsed file that are of the splits and kinds in `selection`."""
    chosen = {word.strip() for word in selection.split(",")} - {""}
    if unknown := chosen - {*SPLITS, *KINDS}:
        raise InputError(f'there is no part "{min(unknown)}". Choose from: {", ".join(SPLITS + KINDS)}.')
    splits, kinds = chosen & set(SPLITS) or SPLITS, chosen & set(KINDS) or KINDS
    examples, faults = [], Faults()
    with _laid_out_as_trip("this", "Use a fresh copy."):
        pairs = list(_pairs(whole) if isinstance(whole, list) else _variants(whole))
    for split, kind, name, pair in pairs:
        if split in splits and kind in kinds:
            with faults.of(), located(f'pair "{name}" of {split}'), _laid_out_as_trip("it", "Mend it."):
                examples.append(replace(_pair(pair), split=split))
    faults.leave_out(len(examples), "pair")
    if not examples:
        raise InputError("there are no pairs in this part of the file. Choose another.")
    return examples


@contextmanager
def _laid_out_as_trip(subject: str, fix: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{subject} has no {error}, which TRIP's files have. {fix}") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{subject} is not laid out as TRIP's files are ({error}). {fix}") from None


def _pairs(whole: list[JsonObject]) -> Iterator[tuple[str, str, str, JsonObject]]:
    for kind, splits in zip(KINDS, whole, strict=False):
        for split, pairs in splits.items():
            for number, pair in enumerate(pairs, 1):
                name = pair.get("example_id") if isinstance(pair, dict) else None
                yield split, kind, f"{kind} number {number}" if name is None else name, pair


def _variants(whole: JsonObject) -> Iterator[tuple[str, str, str, JsonObject]]:
    """Pair `13-C0` and `13-O2` with the plausible story `13`."""
    for split, stories in whole.items():
        for name, story in stories.items():
            base, _, variant = name.partition("-")
            if variant:
                pair = {"example_id": name, "stories": [stories[base], story] if base in stories else [story]}
                yield split, "order" if variant.startswith("O") else "cloze", name, pair


def _pair(pair: JsonObject) -> Example:
    if len(pair["stories"]) != 2:
        raise InputError(f"it has {len(pair['stories'])} stories. Give a plausible one and its variant.")
    return as_pair(
        *(shapes.parse(OfficialStory, one).labelled(pair["example_id"]) for one in pair["stories"])
    )


def _entities(rows: list[JsonObject], sentence_count: int) -> tuple[Entity, ...]:
    grids: dict[str, list[list[list[int]]]] = {}
    for sentence, row in enumerate(rows):
        for attribute, labels in row.items():
            if attribute not in INDEX:
                raise InputError(f'"{attribute}" is not one of TRIP\'s attributes. Correct or remove it.')
            index = INDEX[attribute]
            for name, raw in labels:
                if name not in grids:
                    grids[name] = [[list(UNKNOWN) for _ in rows] for _ in range(2)]
                for side, value in zip(grids[name], _values(index, name, raw), strict=True):
                    side[sentence][index] = value
    return tuple(
        Entity(name, *(padded(name, list(map(tuple, side)), sentence_count) for side in grids[name]))
        for name in grids
    )


def _values(index: int, name: str, raw: int) -> tuple[int, int]:
    attribute = ATTRIBUTES[index]
    count = len(attribute.values) + 1 if attribute.is_movement else len(_RAW_LABELS)
    label = shapes.within(raw, f'the {attribute.name} of "{name}"', range(count))
    return (label, label) if attribute.is_movement else _RAW_LABELS[label]
