"""Finds the steps among the blocks that are not supplies. Headings and numbers decide before wording does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop
from cgli_allennlp.documents.structure.outline import is_name
from cgli_allennlp.documents.structure.regions import Region, mostly_instruct
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
from cgli_allennlp.text.list_markers import STEP_NUMBER
from cgli_allennlp.text.sentences import split_sentences


def mark_steps(regions: Sequence[Region]) -> None:
    """Settles every block that is still open, as a step or as other prose."""
    procedure = _Procedure(regions)
    for index in range(len(regions)):
        procedure.settle(index)


class _Procedure:
    """Goes through one procedure's regions in order, knowing what the others hold."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self._regions = regions
        self._last_named = max(
            (index for index, one in enumerate(regions) if one.topic == Topic.STEPS and one.body), default=-1
        )
        self._lists_supplies = any(block.kind == Kind.SUPPLY for one in regions for block in one.blocks)
        # With none of these, it is running text such as a story, and every sentence is a step.
        self._is_structured = (
            self._last_named >= 0
            or self._lists_supplies
            or any(one.is_numbered and one.topic is None for one in regions)
        )
        self._has_supplies = self._has_steps = False
        self._last_number = 0

    def settle(self, index: int) -> None:
        region = self._regions[index]
        if region.heading and self._is_step_heading(region, self._regions[index + 1 : index + 2]):
            region.heading, self._has_steps = replace(region.heading, kind=Kind.STEP), True
        has_supplies = any(block.kind == Kind.SUPPLY for block in region.blocks)
        if has_supplies and region.topic is None and not self._has_supplies:
            region.settle(self._kinds_above_supplies(region))
        self._has_supplies |= has_supplies
        region.settle(self._kinds(index))
        for block in region.blocks:
            self._has_steps |= block.kind == Kind.STEP
            if block.kind == Kind.STEP and block.label and block.label.isdigit() and block.depth <= 1:
                self._last_number = int(block.label)

    def _is_step_heading(self, region: Region, following: Sequence[Region]) -> bool:
        """Says whether a heading is itself a step, as "2. Bake the bread" is over a picture."""
        heading = region.heading
        if heading is None or STEP_NUMBER.fullmatch(heading.words) or region.is_numbered:
            return False
        has_parts = any(one.heading and one.heading.level > heading.level for one in following)
        is_bare = all(block.kind not in (None, Kind.SUPPLY) for block in region.blocks)
        if region.topic == Topic.NOTES or has_parts or not (heading.label or is_bare):
            return False
        return (heading.marker == Marker.NUMBER and is_bare) or is_imperative(heading.words)

    def _kinds_above_supplies(self, region: Region) -> list[Kind]:
        """Text above the first list introduces it, unless it is numbered or says what to do with the list."""
        above = [one for one in takewhile(_is_no_supply, region.blocks) if one.kind is None]
        if self._has_steps or any(block.marker == Marker.NUMBER for block in above):
            return []
        leads_in = bool(above) and above[-1].words.endswith(":") and is_imperative(above[-1].words)
        count = next(i for i, one in enumerate(above) if is_imperative(one.words)) if leads_in else len(above)
        return [*[Kind.INTRODUCTION] * count, *[Kind.STEP] * (len(above) - count)]

    def _kinds(self, index: int) -> list[Kind]:
        """Returns a kind for each block of a region's body."""
        region = self._regions[index]
        body = region.body
        if region.topic == Topic.NOTES:
            # The numbered steps may go on after a warning.
            resumed = str(self._last_number + 1) if self._last_number else ""
            count = next((place for place, one in enumerate(body) if one.label), len(body))
            count = count if count < len(body) and body[count].label == resumed else len(body)
        else:
            count = 0 if region.topic or not self._is_structured or self._are_steps(index) else len(body)
        return [*[Kind.INTRODUCTION] * count, *_step_kinds(body[count:])]

    def _are_steps(self, index: int) -> bool:
        """Judges the blocks above the first heading, or under one that says nothing of them."""
        region = self._regions[index]
        body = region.body
        is_numbered = region.is_numbered or bool(region.heading and region.heading.label)
        if index < self._last_named and not self._has_steps:
            return (is_numbered or self._has_supplies) and mostly_instruct(body)
        if self._last_named >= 0:
            return _instructing(body) >= (1 if is_numbered else len(body) / 2)
        if self._lists_supplies and not self._has_supplies:
            return region.is_numbered
        # After the supplies, prose is the procedure, unless a numbered list has been that.
        is_expected = (
            self._has_supplies and not self._last_number and any(has_stop(one.words) for one in body)
        )
        return is_numbered or is_expected or _instructing(body) >= len(body) / 2


def _is_no_supply(block: Block) -> bool:
    return block.kind != Kind.SUPPLY


def _instructing(blocks: Sequence[Block]) -> int:
    return sum(any(map(is_imperative, split_sentences(block.words))) for block in blocks)


def _step_kinds(blocks: Sequence[Block]) -> Iterator[Kind]:
    """Takes everything for a step, except what stands outside a numbered list and is no instruction."""
    numbered = [index for index, block in enumerate(blocks) if block.marker == Marker.NUMBER]
    inside = range(numbered[0], numbered[-1] + 1) if numbered else range(len(blocks))
    items = [blocks[index].words for index in numbered]
    for index, block in enumerate(blocks):
        if block.marker == Marker.CELL:
            is_step = has_stop(block.words) and not numbered
        elif _names_part(block, blocks[index + 1 : index + 2]):
            yield Kind.HEADING
            continue
        elif index in inside or block.depth > (block.marker != Marker.NONE):
            is_step = True
        else:
            # A described process may go on in prose after its list.
            is_step = (index >= inside.stop and _describe(items)) or is_imperative(block.words)
        yield Kind.STEP if is_step else Kind.INTRODUCTION


def _describe(items: Sequence[str]) -> bool:
    return not any(map(is_plainly_imperative, items)) and not any(map(is_imperative, items))


def _names_part(item: Block, following: Sequence[Block]) -> bool:
    """Says whether an item only names the numbered steps under it, as "2. Sauce:" does."""
    has_steps = any(one.label and one.depth > item.depth for one in following)
    return bool(item.label) and has_steps and is_name(item.words, 3) and not is_imperative(item.words)
