"""Sets aside tables of contents and lists of links, which look like supplies or steps."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cgli_allennlp.documents.blocks import Block, Link, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.layout.markers import item_text
from cgli_allennlp.documents.structure.headings import Topic, heading_topic, named_topic
from cgli_allennlp.documents.structure.lists import lists_in
from cgli_allennlp.text.amounts import is_quantity

_PAGE_NUMBER = re.compile(r"(?:\. ?){4}\s*\d+$|\u2026\u2026\s*\d+$")
# This share of a list's items name headings, if it is a table of contents.
_CONTENTS_SHARE = 0.75


def without_navigation(blocks: Sequence[Block]) -> list[Block]:
    """Returns the blocks with those of navigation marked as notes."""
    last_heading = {_name(one): index for index, one in enumerate(blocks) if _may_head(one)}
    marked, topic = [], None
    for indices in lists_in(blocks):
        items = [blocks[index] for index in indices]
        if len(items) == 1 and _may_head(items[0]):
            topic = heading_topic(items[0].words) or (topic if items[0].level > 2 else None)
        naming = sum(last_heading.get(_name(one), -1) > indices[-1] for one in items)
        is_contents = len(items) > 1 and naming >= _CONTENTS_SHARE * len(items) and topic != Topic.SUPPLIES
        is_navigation = is_contents or _are_links(items, topic)
        marked += [
            replace(one, kind=Kind.NOTE)
            if one.kind is None and (is_navigation or _PAGE_NUMBER.search(one.words[-20:]))
            else one
            for one in items
        ]
    return marked


def _name(block: Block) -> str:
    name = item_text(block.words) if block.kind == Kind.HEADING else block.words
    return name.lower().rstrip(":")


def _may_head(block: Block) -> bool:
    return block.kind == Kind.HEADING or named_topic(block.words) is not None


def _are_links(items: Sequence[Block], topic: Topic | None) -> bool:
    """Supplies may link to shops and steps to other pages, but neither kind of list only to its own page."""
    if not all(item.link for item in items):
        return False
    if items[0].marker == Marker.NONE:
        return not (topic == Topic.SUPPLIES and is_quantity(items[0].words))
    return topic is None or (len(items) > 1 and all(item.link == Link.WITHIN_PAGE for item in items))
