"""Says of each supply what it is listed under."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, heading_topic, named_topic, names_equipment


def grouped(blocks: Iterable[Block]) -> Iterator[Block]:
    headings: list[Block] = []
    # The item, the line with a colon or the step that the next supply would stand under.
    opener: Block | None = None
    for block in blocks:
        if block.kind == Kind.HEADING and block.level:
            headings, opener = [*(one for one in headings if one.level < block.level), block], None
        elif block.kind == Kind.SUPPLY:
            opener = opener if opener and _stands_under(block, opener) else None
            yield _placed(block, headings, opener)
            if opener and opener.kind == Kind.HEADING and block.depth > opener.depth:
                # Its list is nested, so the next item of its own depth is outside it.
                opener = replace(opener, marker=Marker.NONE)
            continue
        elif block.kind in (Kind.HEADING, Kind.STEP) or block.words.endswith(":"):
            opener = block
        yield block


def _stands_under(supply: Block, opener: Block) -> bool:
    if supply.depth > opener.depth > 0:
        return True
    if opener.kind == Kind.HEADING:
        return opener.marker != Marker.NONE and supply.depth == opener.depth
    return opener.words.endswith(":")


def _placed(supply: Block, headings: list[Block], opener: Block | None) -> Block:
    is_taken = opener is not None and opener.kind == Kind.STEP
    names = [one.words for one in reversed([*headings, opener] if opener and not is_taken else headings)]
    section = next((name for name in names if heading_topic(name) == Topic.SUPPLIES), "")
    group = opener.words if opener and is_taken else next(filter(_names_group, names), "").rstrip(": ")
    return replace(
        supply,
        group=supply.group or group,
        is_equipment=supply.is_equipment or names_equipment(section),
        is_taken=is_taken,
    )


def _names_group(heading: str) -> bool:
    return named_topic(heading) is None or bool(re.search(r"\sfor\s(?!\d)", heading.lower()))
