"""Finds the structure that writers type and formats do not mark: headings, step numbers and the title."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.layout.markers import item_marker
from cgli_allennlp.documents.structure.headings import Topic, has_stop, heading_topic, is_remark, named_topic
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
from cgli_allennlp.text.list_markers import STEP_NUMBER
from cgli_allennlp.text.sentences import sentence_ranges
from cgli_allennlp.text.word_lists import word_set

# Among lines that stand for headings, "Ingredients" outranks "2.1 Lysis", which outranks "For the sauce:".
MINOR_LEVEL = 2 * LINE_LEVEL
_HEADING_WORDS = 6
_TITLE_WORDS = 14
# One thing in "a pan (wide, flat), 1,000 g flour and salt".
_LISTED = re.compile(r" ?(?:and )?((?:(?! and )[^,;()]|\([^()]*\)|[()]|(?<=\d),(?=\d))+)")


def outlined(blocks: Sequence[Block]) -> list[Block]:
    """Returns the blocks with every heading marked, and the title too if there is one."""
    blocks = [one for block in blocks for one in _split_label(_numbered(block)) if one.words]
    marked, topic = [], None
    for block, following in zip(blocks, _followers(blocks), strict=True):
        # Among numbered steps, "3. Assembly" is an item like those beside it.
        is_item = topic == Topic.STEPS and block.depth and named_topic(block.words) == Topic.STEPS
        marked.append(block if is_item else _as_heading(block, following, topic))
        topic = (marked[-1].kind == Kind.HEADING and named_topic(block.words)) or topic
    title = _title_index(marked)
    if title is not None:
        marked[title] = replace(marked[title], kind=Kind.TITLE)
    return marked


def is_running_text(block: Block) -> bool:
    """Says whether a block is part of the running text, which code, comments and images are not."""
    return block.kind in (None, Kind.HEADING, Kind.SUPPLY, Kind.STEP)


def is_name(text: str, most_words: int = _HEADING_WORDS) -> bool:
    """Says whether a line is short, and no sentence."""
    is_short = 0 < len(text.split(maxsplit=most_words)) <= most_words
    return is_short and not re.search(r"[.!]\W{0,6}$|[a-z]{2}[.!?] [A-Z]", text) and not is_remark(text)


def _followers(blocks: Sequence[Block]) -> list[Block | None]:
    followers: list[Block | None] = [None] * len(blocks)
    for index in reversed(range(len(blocks) - 1)):
        followers[index] = blocks[index + 1] if is_running_text(blocks[index + 1]) else followers[index + 1]
    return followers


def _numbered(block: Block) -> Block:
    """Takes the number from a heading, or from an item such as "- Step 2: Mix"."""
    if block.kind == Kind.HEADING and (marker := item_marker(block.words)) and marker.label:
        is_step = STEP_NUMBER.match(block.words)
        return replace(
            block,
            # A heading with nothing but its number keeps it.
            text=block.text[marker.end :] if marker.end < len(block.words) else block.text,
            label=marker.label,
            marker=Marker.NUMBER if is_step else Marker.NONE,
        )
    if block.kind is None and (number := STEP_NUMBER.match(block.words)):
        return replace(block, text=block.text[number.end() :], label=number[1], marker=Marker.NUMBER)
    return block


def _split_label(block: Block) -> Iterator[Block]:
    """Divides "Ingredients: flour, salt" and "Method: Mix them." into a heading and what it heads."""
    label, _, rest = block.words.partition(":")
    topic = named_topic(label) if block.kind is None and not block.label and rest.strip() else None
    if topic not in (Topic.SUPPLIES, Topic.STEPS) or block.depth > (block.marker == Marker.BULLET):
        yield block
        return
    text = block.text[len(label) + 1 :].stripped()
    # "Preparation: 10 minutes" gives a time, and "- Buffers: PBS, TE" is an item among others.
    if topic == Topic.STEPS and not is_imperative(text.text):
        yield replace(block, kind=Kind.NOTE) if is_name(text.text) else block
    elif block.depth:
        yield block
    elif topic == Topic.STEPS:
        yield Block(block.text[: len(label) + 1], Kind.HEADING, LINE_LEVEL)
        yield Block(text)
    else:
        end = sentence_ranges(text.text)[0][1]
        yield Block(block.text[: len(label) + 1], Kind.HEADING, LINE_LEVEL)
        for item in _LISTED.finditer(text.text[:end].rstrip(".")):
            yield Block(text[item.start(1) : item.end(1)].stripped(), Kind.SUPPLY)
        yield Block(text[end:].stripped(), follows_gap=True)


def _as_heading(block: Block, following: Block | None, topic: Topic | None) -> Block:
    text = block.words
    if block.kind is not None or following is None or not is_name(text):
        return block
    heading = replace(block, kind=Kind.HEADING, marker=Marker.NONE, depth=0)
    if block.label:
        has_parts = (following.label or "").startswith(f"{block.label}.") and not is_imperative(text)
        is_next_item = block.label.isdigit() and following.label == str(int(block.label) + 1)
        if has_parts or (named_topic(text) and not is_next_item):
            return replace(heading, level=LINE_LEVEL + block.label.count("."))
    elif block.marker == Marker.NONE and _heads(block, following, topic):
        return replace(heading, level=LINE_LEVEL if heading_topic(text) else MINOR_LEVEL)
    return block


def _heads(line: Block, following: Block, topic: Topic | None) -> bool:
    """Says whether a short line stands for a heading. `topic` is that of the last one that named any."""
    text, is_listed = line.words, following.marker != Marker.NONE
    if named_topic(text) and ":" not in text[:-1]:
        return True
    # A line that follows an item without a gap may be inside it, or head the next list.
    if line.depth and not (is_listed and following.depth <= line.depth and not line.follows_gap):
        return False
    opens_list = is_listed and line.follows_gap and text[0].isupper() and not is_remark(following.words)
    if not (opens_list or text.endswith(":") or text.lower().startswith("for the ")):
        return False
    is_group = topic == Topic.SUPPLIES and not following.label and not is_plainly_imperative(text)
    if (is_group and is_quantity(following.words)) or not is_imperative(text):
        return True
    # "Add the following:" is a step, and "Make the sauce:" heads some.
    return text.endswith(":") and is_listed and is_imperative(following.words)


def _title_index(blocks: Sequence[Block]) -> int | None:
    if any(block.kind == Kind.TITLE for block in blocks):
        return None
    flow = [(index, block) for index, block in enumerate(blocks) if is_running_text(block)]
    # A page may have a banner or a byline above its title.
    top = next((place for place, (_, block) in enumerate(flow) if block.level == 1), None)
    if top is not None and not any(_is_procedure(block) for _, block in flow[: top + 1]):
        return flow[top][0]
    if len(flow) < 2:
        return None
    (index, first), *later = flow
    if first.kind not in (None, Kind.HEADING):
        return None
    if first.label or first.marker != Marker.NONE or named_topic(first.words):
        return None
    if first.kind == Kind.HEADING:
        is_part = first.level >= LINE_LEVEL and first.words.lower().startswith("for ")
        return None if is_part else index
    return index if _is_title_line(first.words, [block for _, block in later]) else None


def _is_procedure(block: Block) -> bool:
    return bool(block.label or named_topic(block.words) or (not block.kind and is_imperative(block.words)))


def _is_title_line(text: str, later: Sequence[Block]) -> bool:
    """Takes a first line with no full stop for the title, unless it is as much a step as the rest."""
    if not is_name(text, _TITLE_WORDS) or text.endswith(":"):
        return False
    if text.lower().startswith("how ") or later[0].kind == Kind.HEADING:
        return True
    if text[0].isnumeric() and not later[0].follows_gap:
        return False
    # "Roast chicken" and "Change a tyre" are titles, if they stand apart.
    if (" the " in text.lower() or not (later[0].follows_gap or later[0].depth)) and is_imperative(text):
        return any(one.kind == Kind.HEADING and heading_topic(one.words) == Topic.SUPPLIES for one in later)
    return any(one.marker != Marker.NONE or one.kind or has_stop(one.words) for one in later)


def emphasized(block: Block) -> Block:
    """Makes a heading of a short paragraph that is all in bold, unless it is an instruction or a warning."""
    is_plain = block.kind is None and block.marker == Marker.NONE and not block.depth
    if not is_plain or not is_name(block.words, _TITLE_WORDS):
        return block
    is_clause = block.words.split()[0].lower() in word_set("sections.remark_openers")
    if not heading_topic(block.words) and (is_clause or is_imperative(block.words)):
        return block
    return replace(
        block, kind=Kind.HEADING, level=LINE_LEVEL if heading_topic(block.words) else MINOR_LEVEL - 1
    )
