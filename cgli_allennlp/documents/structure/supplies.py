"""Finds the supplies: whatever is listed under their heading, and any list of quantities elsewhere."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop
from cgli_allennlp.documents.structure.lists import list_at, lists_in
from cgli_allennlp.documents.structure.outline import is_name
from cgli_allennlp.documents.structure.regions import Region, mostly_instruct
from cgli_allennlp.text.amounts import ends_in_amount, is_amount, is_nutrition, is_quantity
from cgli_allennlp.text.imperatives import is_plainly_imperative
from cgli_allennlp.text.word_lists import word_set

# A line in a list of supplies that has more words than this, and no quantity, may be a remark.
_PROSE_WORDS = 8


def mark_supplies(regions: Sequence[Region]) -> None:
    last_steps = max(
        (i for i, one in enumerate(regions) if one.topic == Topic.STEPS and one.body), default=-1
    )
    for index, region in enumerate(regions):
        if region.topic == Topic.SUPPLIES:
            region.settle(list(_kinds(_headed(region, is_before_steps=index < last_steps))))
    listed = {
        word for one in regions for block in one.blocks if _is_headed(block, one) for word in _names(block)
    }
    has_numbers = False
    for region in regions:
        if region.topic != Topic.NOTES:
            region.settle(list(_unheaded_kinds(region.body, listed)))
        if region.topic != Topic.SUPPLIES:
            region.blocks = list(_without_mixes(region, is_among_steps=has_numbers and bool(listed)))
        has_numbers |= region.is_numbered or region.topic == Topic.STEPS


def _is_headed(block: Block, region: Region) -> bool:
    return block.kind == Kind.SUPPLY and (region.topic == Topic.SUPPLIES or block.marker != Marker.CELL)


def _names(block: Block) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", block.words.lower()))
    others = word_set("amounts.units", "amounts.more_units", "grammar.links", "grammar.function_words")
    return {word.removesuffix("s") for word in words - others}


def _headed(region: Region, is_before_steps: bool) -> list[Block]:
    """Returns the blocks under a heading for supplies, up to any steps that have no heading of their own."""
    body = region.body
    if is_before_steps:
        return [] if region.is_numbered and _are_steps(body) else body
    listed = next((block for block in region.blocks if block.kind == Kind.SUPPLY), None)
    for indices in lists_in(body):
        run, first = body[indices.start : indices.stop], body[indices.start]
        is_prose = has_stop(first.words) and not is_quantity(first.words) and len(first.words.split()) > 3
        is_apart = listed and (first.follows_gap or first.marker != listed.marker)
        if listed and (first.marker == Marker.NUMBER != listed.marker or (is_prose and is_apart)):
            return body[: indices.start]
        # A line between two quantities is a supply, though "Salt to taste." reads as an instruction.
        is_between = not is_apart and any(is_quantity(one.words) for one in body[indices.stop :][:1])
        if (listed or has_stop(first.words)) and not is_between and _are_steps(run, bool(is_apart)):
            return body[: indices.start]
        listed = listed if is_prose else first
    return body


def _are_steps(run: Sequence[Block], is_apart: bool = True) -> bool:
    """The tagger takes some names for instructions, so a short line within a list must plainly be one."""
    first = run[0].words
    if 2 * sum(is_quantity(block.words) for block in run) >= len(run):
        return False
    if not has_stop(first) and len(run) == 1 and (is_name(first, 3) or (not is_apart and is_name(first))):
        return is_plainly_imperative(first)
    return mostly_instruct(run)


def _unheaded_kinds(body: Sequence[Block], listed: set[str]) -> Iterator[Kind | None]:
    """`listed` has the words of the supplies that stand under a heading."""
    start = 0
    while start < len(body):
        items = list(takewhile(_may_be_supply, _run_at(body, start))) if _opens_list(body, start) else []
        # A step may list again what it takes: "Add the following:".
        is_led_in = start > 0 and (body[start - 1].words.endswith(":") or body[start].depth > 1)
        is_repeated = is_led_in and 2 * sum(not listed.isdisjoint(_names(one)) for one in items) > len(items)
        count = max(len(items), 1)
        yield from _kinds(items) if items and not is_repeated and _are_quantities(items) else [None] * count
        start += count


def _opens_list(body: Sequence[Block], start: int) -> bool:
    first = body[start]
    if start and _is_next_line(body[start - 1], first) and not body[start - 1].words.endswith(":"):
        # Typed lines have no marker to show where their list opens.
        return first.marker == Marker.NONE and is_quantity(first.words)
    return first.marker != Marker.NONE or is_name(first.words, 3) or _has_quantity(first)


def _are_quantities(items: Sequence[Block]) -> bool:
    """Some lines of such a list may be mere names, as "salt" is."""
    marker, others = items[0].marker, [one for one in items if not _has_quantity(one)]
    count = len(items) - len(others)
    if count < (1 if marker == Marker.BULLET else 2) or count * (2 if marker == Marker.NUMBER else 3) < len(
        items
    ):
        return False
    if any(is_nutrition(one.words) for one in items):
        return False
    if marker == Marker.CELL and any(one.amount for one in items):
        # A column of bare numbers may be anything.
        return any(is_amount(one.amount, with_unit=True) for one in items)
    phrases = [one for one in others if not is_name(one.words, 3)]
    return len(phrases) <= count or not mostly_instruct(phrases)


def _run_at(body: Sequence[Block], start: int) -> Iterator[Block]:
    if body[start].marker != Marker.NONE:
        yield from list_at(body, start, is_loose=True)
        return
    yield body[start]
    if not _has_quantity(body[start]) and all(one.follows_gap for one in body[start + 1 : start + 2]):
        return
    for index in range(start + 1, len(body)):
        # Word and HTML give each line a paragraph of its own.
        is_paragraph = body[index].marker == Marker.NONE and any(map(_has_quantity, body[index : index + 2]))
        if not (is_paragraph or _is_next_line(body[index - 1], body[index])):
            return
        yield body[index]


def _is_next_line(before: Block, block: Block) -> bool:
    is_sibling = (before.marker, before.depth) == (block.marker, block.depth)
    return is_sibling and not block.follows_gap and block.label != "1"


def _has_quantity(block: Block) -> bool:
    return bool(block.amount) or is_quantity(block.words) or (not block.label and ends_in_amount(block.words))


def _may_be_supply(block: Block) -> bool:
    text = block.words
    if is_quantity(text) or block.amount:
        return True
    if block.marker == Marker.BULLET and is_name(text) and text.endswith(":") and len(text.split()) == 1:
        return True
    return not (has_stop(text) or text.endswith(":") or is_plainly_imperative(text)) and (
        block.marker != Marker.NONE or is_name(text, 4)
    )


def _without_mixes(region: Region, is_among_steps: bool) -> Iterator[Block]:
    """A table of reagents among the steps says what to mix, and is not the list of supplies."""
    for block in region.blocks:
        is_mix = is_among_steps and block.kind == Kind.SUPPLY and block.marker == Marker.CELL
        yield replace(block, kind=Kind.NOTE) if is_mix else block
        is_among_steps |= block.kind is None and (bool(block.label) or region.topic == Topic.STEPS)


def _kinds(blocks: Sequence[Block]) -> Iterator[Kind]:
    """Tells the supplies in a list from the names of its groups, and from remarks."""
    has_markers = any(block.marker != Marker.NONE for block in blocks)
    group_depth = 0
    for index, block in enumerate(blocks):
        text = block.words
        group_depth = min(group_depth, block.depth - 1)
        if block.marker == Marker.NONE:
            is_prose = has_stop(text) and (_is_long(text) or is_plainly_imperative(text))
            is_note = text.endswith(":") or ((is_prose or has_markers) and not is_quantity(text))
            yield Kind.INTRODUCTION if is_note else Kind.SUPPLY
        elif text.endswith(":") or _names_group(block, blocks[index + 1 : index + 4]):
            group_depth = block.depth
            yield Kind.HEADING
        else:
            is_nested = block.depth > max(group_depth, 0) + 1
            is_clause = text.split()[0].lower() in word_set("sections.remark_openers")
            is_remark = (is_nested or is_clause) and _is_long(text) and not is_quantity(text)
            yield Kind.INTRODUCTION if is_remark else Kind.SUPPLY


def _names_group(item: Block, following: Sequence[Block]) -> bool:
    """Says whether an item only names the supplies under it. What is under a supply is a remark on it."""
    inner = [
        one for one in takewhile(lambda one: one.depth > item.depth, following) if one.marker != Marker.NONE
    ]
    supplies = sum(is_quantity(one.words) or is_name(one.words, _PROSE_WORDS) for one in inner)
    return supplies >= (1 if is_name(item.words) else 2) and not re.search(r"\d", item.words)


def _is_long(text: str) -> bool:
    return len(text.split()) > _PROSE_WORDS
