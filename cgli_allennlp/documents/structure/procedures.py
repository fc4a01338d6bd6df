"""Tells apart the procedures of a file that has several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop, heading_topic, is_remark
from cgli_allennlp.documents.structure.outline import MINOR_LEVEL, is_name
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.word_lists import word_set


def procedures(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Divides the blocks. Parts of a recipe that share one list of supplies stay together."""
    for start, end in pairwise([0, *_starts(blocks), len(blocks)]):
        procedure = list(blocks[start:end])
        if start and procedure[0].kind is None:
            procedure[0] = replace(procedure[0], kind=Kind.HEADING, level=MINOR_LEVEL)
        yield procedure


@dataclass
class _Seen:
    """Holds what the current procedure has had so far."""

    supplies: bool = False
    steps: bool = False
    # Whether it has a section or a numbered step. Until then, a command may be the introduction's.
    structure: bool = False


def _starts(blocks: Sequence[Block]) -> Iterator[int]:
    """Yields the index of each further title, alternative method, or name over new supplies and steps."""
    seen, has_title, last_topic = _Seen(), False, None
    # The lines since the last step that could name a new procedure: each one's level, and its index negated.
    names: list[tuple[int, int]] = []
    # The title's level, until a heading of that level comes before any step, and so shows it is not special.
    title_level = None
    # Where the next procedure starts, if steps follow. A list of tools may also come last.
    start = None
    for index, block in enumerate(blocks):
        topic = heading_topic(block.words) if block.kind == Kind.HEADING else None
        last_topic = topic or last_topic
        is_peer = block.kind == Kind.HEADING and block.level == title_level and not block.label
        is_named_anew = not topic and (is_peer or _restarts(block, blocks[index + 1 : index + 3]))
        is_sequel = not seen.supplies and (_is_alternative(block) or is_named_anew)
        if seen.steps and (is_sequel or (has_title and block.kind == Kind.TITLE)):
            yield index
            seen, names, last_topic = _Seen(), [], None
            continue
        title_level = None if is_peer else title_level
        if block.kind == Kind.TITLE:
            has_title, title_level = True, block.level if block.level < LINE_LEVEL else None
        elif topic == Topic.SUPPLIES:
            start = -min(names)[1] if names else start
            seen, names = _Seen(supplies=True, steps=seen.steps and not names, structure=True), []
        elif topic == Topic.STEPS:
            seen.structure, names = True, []
        elif _is_step(block, last_topic):
            seen.steps = True
            if block.label or block.kind == Kind.STEP:
                seen.structure, names = True, []
        elif seen.steps and seen.structure and not topic and _could_name_procedure(block):
            names.append((block.level or MINOR_LEVEL, -index))
        if start and seen.steps:
            yield start
            start = None


def _is_step(block: Block, topic: Topic | None) -> bool:
    """Guesses whether a block is a step, from its own words and the last heading that named a topic."""
    if block.kind is not None or topic == Topic.NOTES or is_remark(block.words):
        return block.kind == Kind.STEP
    if block.label:
        return topic != Topic.SUPPLIES or has_stop(block.words) or is_imperative(block.words)
    # "Roast potatoes" may be the name of the next recipe.
    return is_imperative(block.words) and (has_stop(block.words) or not is_name(block.words, 3))


def _restarts(block: Block, following: Sequence[Block]) -> bool:
    """Says whether a name stands over steps that count from 1 again."""
    is_heading = block.kind == Kind.HEADING and not block.label and not re.search(r"\d", block.words)
    first = next((one for one in following if one.label or one.kind == Kind.HEADING), None)
    return is_heading and _could_name_procedure(block) and first is not None and first.label == "1"


def _is_alternative(block: Block) -> bool:
    numbered = re.match(r"(\w+) (?:\d+|[A-Z])\b", block.words) if block.kind == Kind.HEADING else None
    return numbered is not None and numbered[1].lower() in word_set("sections.alternative_labels")


def _could_name_procedure(block: Block) -> bool:
    if block.words.lower().startswith("for "):
        return False
    is_line = block.kind is None and block.follows_gap and not block.depth and is_name(block.words)
    return is_line or (block.kind == Kind.HEADING and block.marker == Marker.NONE)
