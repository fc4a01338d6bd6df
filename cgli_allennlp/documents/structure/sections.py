"""Finds the procedure in a page: it settles which blocks are its introduction, supplies, steps and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import (
    Topic,
    has_stop,
    heading_topic,
    is_aside_label,
    is_remark,
    named_topic,
)
from cgli_allennlp.documents.structure.outline import is_name, is_running_text, outlined
from cgli_allennlp.documents.structure.procedures import procedures
from cgli_allennlp.documents.structure.steps import labelled_steps
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.list_markers import STEP_NUMBER
from cgli_allennlp.text.sentences import split_sentences

# A line in a list of supplies that has more words than this, and no quantity, may be a remark.
_PROSE_WORDS = 8


@dataclass
class _Region:
    """Holds a heading and the blocks up to the next one. The first region has no heading."""

    heading: Block | None
    # What this heading says that they are, or else what the one above it says.
    topic: Topic | None
    is_under_steps: bool = False
    blocks: list[Block] = field(default_factory=list)

    @property
    def body(self) -> list[Block]:
        return [block for block in self.blocks if block.kind is None and not _is_remark(block)]

    @property
    def is_numbered(self) -> bool:
        return any(block.marker == Marker.NUMBER for block in self.body)

    @property
    def instructs(self) -> bool:
        return _mostly_instruct(self.body)


def arranged(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yields the blocks with the kind, label and section of each."""
    divided = [_Procedure(one).settled() for one in procedures(outlined(list(_with_text(blocks))))]
    if not any(block.kind == Kind.STEP for procedure in divided for block in procedure):
        # The only running text there is must be the procedure, whatever its heading says.
        divided = [
            [replace(one, kind=Kind.STEP) if _is_loose_prose(one) else one for one in procedure]
            for procedure in divided
        ]
    for section, procedure in enumerate(divided):
        yield from (replace(block, section=section) for block in labelled_steps(procedure))


def _with_text(blocks: Sequence[Block]) -> Iterator[Block]:
    """Leaves out empty blocks. A number on a line of its own goes to the paragraph after it."""
    waiting = None
    for block, following in zip_longest(blocks, blocks[1:]):
        is_number = block.kind is None and not block.label and re.fullmatch(r"[0-9]{1,2}", block.words)
        if is_number and following and following.marker == Marker.NONE and following.words[:1].isupper():
            waiting = replace(block, marker=Marker.NUMBER, label=block.words, depth=1)
        elif not block.words.strip():
            waiting = block if block.label else waiting
        elif waiting and block.kind is None and block.marker == Marker.NONE:
            yield replace(block, marker=waiting.marker, label=waiting.label, depth=waiting.depth)
            waiting = None
        else:
            waiting = None if is_running_text(block) else waiting
            yield block


def _regions(blocks: Sequence[Block]) -> list[_Region]:
    regions = [_Region(None, None)]
    # The level and topic of each heading that the next block is under.
    above: list[tuple[int, Topic | None]] = []
    for block in blocks:
        if block.kind != Kind.HEADING:
            regions[-1].blocks.append(block)
            continue
        while above and above[-1][0] >= block.level:
            above.pop()
        own = Topic.STEPS if block.marker == Marker.NUMBER else heading_topic(block.words)
        inherited = above[-1][1] if above else None
        # A heading such as "Tip" covers one remark, and the text under it then goes on as before.
        if is_aside_label(block.words) and block.level >= LINE_LEVEL:
            regions[-1].blocks.append(block)
            continue
        regions.append(_Region(block, own or inherited, inherited == Topic.STEPS))
        above.append((block.level, own or inherited))
    # "Legal requirements" only sounds like another section, if it heads numbered steps among others.
    for region in regions:
        if (
            region.heading
            and region.is_under_steps
            and region.is_numbered
            and not named_topic(region.heading.words)
        ):
            region.topic = Topic.STEPS
    return regions


class _Procedure:
    """Goes through one procedure's regions in order, knowing what the others hold."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._regions = _regions(blocks)
        self._last_named = max(
            (index for index, one in enumerate(self._regions) if one.topic == Topic.STEPS and one.body),
            default=-1,
        )
        self._first_listing = next(
            (index for index, one in enumerate(self._regions) if one.topic == Topic.SUPPLIES), -1
        )
        # With none of these, it is running text such as a story, and every sentence is a step.
        self._is_structured = self._last_named >= 0 or any(
            one.body and (one.topic == Topic.SUPPLIES or (one.is_numbered and one.topic is None))
            for one in self._regions
        )
        self._has_supplies = self._has_steps = False
        self._last_number = 0

    def settled(self) -> list[Block]:
        return [block for index in range(len(self._regions)) for block in self._settled_region(index)]

    def _settled_region(self, index: int) -> Iterator[Block]:
        region = self._regions[index]
        if region.heading:
            is_step = self._is_step_heading(index)
            self._has_steps |= is_step
            yield replace(region.heading, kind=Kind.STEP) if is_step else region.heading
        kinds, in_aside = iter(self._kinds(index)), False
        for position, block in enumerate(region.blocks):
            kind = next(kinds) if block.kind is None and not _is_remark(block) else block.kind or Kind.NOTE
            follows_label = position > 0 and region.blocks[position - 1].kind == Kind.HEADING
            in_aside = follows_label or (in_aside and not block.follows_gap and not block.label)
            # A table of reagents among the steps says what to mix, and is not the list of supplies.
            is_mix = (
                block.kind == Kind.SUPPLY and block.marker == Marker.CELL and region.topic != Topic.SUPPLIES
            )
            if (in_aside and block.kind is None and not block.label) or (is_mix and self._has_steps):
                kind = Kind.NOTE
            if kind == Kind.NOTE and block.kind is None and not (self._has_steps or self._has_supplies):
                kind = Kind.INTRODUCTION
            self._has_steps |= kind == Kind.STEP
            self._has_supplies |= kind == Kind.SUPPLY
            if kind == Kind.STEP and block.label and block.label.isdigit() and block.depth <= 1:
                self._last_number = int(block.label)
            yield replace(block, kind=kind)

    def _is_step_heading(self, index: int) -> bool:
        """Says whether a heading is itself a step, as "2. Bake the bread" is over a picture."""
        region = self._regions[index]
        heading, following = region.heading, self._regions[index + 1 : index + 2]
        if heading is None or STEP_NUMBER.fullmatch(heading.words) or region.is_numbered:
            return False
        if region.topic == Topic.NOTES or any(
            one.heading and one.heading.level > heading.level for one in following
        ):
            return False
        if is_imperative(heading.words):
            return bool(heading.label) or not region.body
        return heading.marker == Marker.NUMBER and not region.body

    def _kinds(self, index: int) -> list[Kind]:
        """Returns a kind for each block of a region's body."""
        region = self._regions[index]
        body, is_before_steps = region.body, index < self._last_named
        if region.topic == Topic.SUPPLIES:
            known = next((block for block in region.blocks if block.kind == Kind.SUPPLY), None)
            count = len(body) if is_before_steps else _supply_count(body, known)
            if is_before_steps and region.is_numbered and region.instructs:
                count = 0
            return [*_supply_kinds(body[:count]), *_step_kinds(body[count:])]
        if region.topic == Topic.NOTES:
            # The numbered steps may go on after a warning.
            resumed = str(self._last_number + 1) if self._last_number else ""
            count = next((place for place, one in enumerate(body) if one.label), len(body))
            count = count if count < len(body) and body[count].label == resumed else len(body)
            return [*[Kind.NOTE] * count, *_step_kinds(body[count:])]
        count = 0 if region.topic or self._has_steps else _unheaded_supply_count(body)
        rest = body[count:]
        if region.topic == Topic.STEPS or not self._is_structured or self._are_steps(index, rest):
            return [*[Kind.SUPPLY] * count, *_step_kinds(rest)]
        return [*[Kind.SUPPLY] * count, *[Kind.NOTE] * len(rest)]

    def _are_steps(self, index: int, blocks: Sequence[Block]) -> bool:
        """Judges the blocks above the first heading, or under one that says nothing of them."""
        region = self._regions[index]
        is_numbered = region.is_numbered or bool(region.heading and region.heading.label)
        instructing = [any(map(is_imperative, split_sentences(block.words))) for block in blocks]
        instructs = bool(blocks) and 2 * sum(instructing) >= len(blocks)
        if index < self._last_named and not self._has_steps:
            return _mostly_instruct(blocks) and (is_numbered or self._has_supplies)
        if self._last_named >= 0:
            return instructs or (is_numbered and any(instructing))
        if index < self._first_listing:
            return region.is_numbered
        # After the supplies, prose is the procedure, unless a numbered list has been that.
        is_expected = (
            self._has_supplies and not self._last_number and any(has_stop(one.words) for one in blocks)
        )
        return is_numbered or is_expected or instructs


def _is_remark(block: Block) -> bool:
    return block.marker != Marker.NUMBER and is_remark(block.words)


def _is_loose_prose(block: Block) -> bool:
    is_prose = block.kind in (Kind.INTRODUCTION, Kind.NOTE) and has_stop(block.words)
    return is_prose and not is_remark(block.words)


def _mostly_instruct(blocks: Sequence[Block]) -> bool:
    outer = [block for block in blocks if block.depth <= 1] or blocks
    return bool(outer) and 2 * sum(is_imperative(block.words) for block in outer) >= len(outer)


def _runs(blocks: Sequence[Block]) -> Iterator[tuple[int, list[Block]]]:
    """Yields each list, and each block outside one, with its index."""
    start = 0
    for index in range(1, len(blocks) + 1):
        first, block = blocks[start], blocks[min(index, len(blocks) - 1)]
        is_sibling = block.marker == first.marker and (
            block.label not in (None, "1") or not block.follows_gap
        )
        if (
            index == len(blocks)
            or first.marker == Marker.NONE
            or not (is_sibling or block.depth > first.depth)
        ):
            yield start, list(blocks[start:index])
            start = index


def _supply_count(body: Sequence[Block], listed: Block | None) -> int:
    """Returns how many blocks come before the steps, where no heading marks the start of those.

    `listed` is a supply that is known to come before them, as one in a table is.
    """
    for index, run in _runs(body):
        first = run[0]
        is_prose = has_stop(first.words) and not first.words[0].isnumeric() and len(first.words.split()) > 3
        if _mostly_instruct(run) and (listed or has_stop(first.words)):
            return index
        if listed and first.marker == Marker.NUMBER != listed.marker:
            return index
        if listed and is_prose and (first.follows_gap or first.marker != listed.marker):
            return index
        listed = listed if is_prose else first
    return len(body)


def _unheaded_supply_count(body: Sequence[Block]) -> int:
    """Returns the length of a list of quantities that opens a text, with no heading over it."""
    count = next(
        (
            index
            for index, one in enumerate(body)
            if one.label or has_stop(one.words) or is_imperative(one.words)
        ),
        len(body),
    )
    quantities = sum(block.words[0].isnumeric() for block in body[:count])
    is_list = quantities >= 2 or (count >= 2 and body[0].marker == Marker.BULLET)
    return count if is_list and 3 * quantities >= count else 0


def _supply_kinds(blocks: Sequence[Block]) -> Iterator[Kind]:
    has_list = any(block.marker != Marker.NONE for block in blocks)
    for index, block in enumerate(blocks):
        text = block.words
        has_parts = any(
            one.depth > block.depth and one.marker != Marker.NONE for one in blocks[index + 1 : index + 2]
        )
        if block.marker == Marker.NONE:
            is_prose = (
                has_stop(text)
                and not text[0].isnumeric()
                and (is_imperative(text) or len(text.split()) > _PROSE_WORDS)
            )
            is_note = is_prose or text.endswith(":") or (has_list and not text[0].isnumeric())
            yield Kind.NOTE if is_note else Kind.SUPPLY
        elif text.endswith(":") or (has_parts and is_name(text) and not re.search(r"\d", text)):
            yield Kind.HEADING
        else:
            is_comment = block.depth > 1 and not text[0].isnumeric() and len(text.split()) > _PROSE_WORDS
            yield Kind.NOTE if is_comment else Kind.SUPPLY


def _step_kinds(blocks: Sequence[Block]) -> Iterator[Kind]:
    """Takes everything for a step, except what stands outside a numbered list and is no instruction."""
    numbered = [index for index, block in enumerate(blocks) if block.marker == Marker.NUMBER]
    # A described process may go on in prose after its list.
    is_described = not any(is_imperative(blocks[index].words) for index in numbered)
    inside = range(min(numbered, default=0), len(blocks) if is_described else numbered[-1] + 1)
    for index, block in enumerate(blocks):
        if block.marker == Marker.CELL:
            is_step = has_stop(block.words) and not numbered
        else:
            is_step = index in inside or _is_in_item(block) or is_imperative(block.words)
        yield Kind.STEP if is_step else Kind.NOTE


def _is_in_item(block: Block) -> bool:
    return block.depth > (block.marker != Marker.NONE)
