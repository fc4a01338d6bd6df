"""Tells apart the procedures of a file that has several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.headings import Topic, has_stop, heading_topic, is_remark
from cgli_allennlp.documents.structure.outline import MINOR_LEVEL, is_name
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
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
    # Whether it has supplies with no heading, as each component of a dish may have.
    quantities: bool = False
    # Whether it has a section or a numbered step. Until then, a command may be the introduction's.
    structure: bool = False
    sure_steps: bool = False
    # Lines that are steps if they instruct. The tagger is asked only once that matters.
    unjudged: list[str] = field(default_factory=list)

    def has_steps(self) -> bool:
        while self.unjudged and not self.sure_steps:
            self.sure_steps = is_imperative(self.unjudged.pop())
        return self.sure_steps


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
        restarts = not seen.quantities and _restarts(block, blocks[index + 1 : index + 3])
        is_sequel = not seen.supplies and (_is_alternative(block) or (not topic and (is_peer or restarts)))
        if (is_sequel or (has_title and block.kind == Kind.TITLE)) and seen.has_steps():
            yield index
            seen, names, last_topic = _Seen(), [], None
            continue
        title_level = None if is_peer else title_level
        if block.kind == Kind.TITLE:
            has_title, title_level = True, block.level if block.level < LINE_LEVEL else None
        elif topic == Topic.SUPPLIES:
            start = -min(names)[1] if names else start
            seen = _Seen() if names or not seen.structure else seen
            seen.supplies, seen.structure, names = True, True, []
        elif topic == Topic.STEPS:
            seen.structure, names = True, []
        elif block.kind is None and block.depth and is_quantity(block.words):
            seen.quantities = True
        elif _is_sure_step(block, last_topic):
            seen.sure_steps, seen.structure, names = True, True, []
        elif _may_be_step(block, last_topic):
            seen.unjudged.append(block.words)
        elif seen.structure and not topic and _could_name_procedure(block) and seen.has_steps():
            names.append((block.level or MINOR_LEVEL, -index))
        if start and seen.has_steps():
            yield start
            start = None


def _is_sure_step(block: Block, topic: Topic | None) -> bool:
    """`topic` is that of the last heading that named one."""
    if block.kind is not None or topic == Topic.NOTES or not block.label or is_remark(block.words):
        return block.kind == Kind.STEP
    return topic != Topic.SUPPLIES or has_stop(block.words) or is_imperative(block.words)


def _may_be_step(block: Block, topic: Topic | None) -> bool:
    if block.kind is not None or topic == Topic.NOTES or is_remark(block.words):
        return False
    if topic == Topic.SUPPLIES and not has_stop(block.words):
        return is_plainly_imperative(block.words)
    # "Roast potatoes" may be the name of the next recipe.
    return not is_name(block.words, 3) and (not _could_name_procedure(block) or is_imperative(block.words))


def _restarts(block: Block, following: Sequence[Block]) -> bool:
    """Says whether a name stands over steps that count from 1 again."""
    is_heading = block.kind == Kind.HEADING and not block.label and not re.search(r"\d", block.words)
    first = next((one for one in following if one.label or one.kind == Kind.HEADING), None)
    is_first = first is not None and first.label == "1" and not is_quantity(following[0].words)
    return is_heading and is_first and _could_name_procedure(block)


def _is_alternative(block: Block) -> bool:
    numbered = re.match(r"(\w+) (?:\d+|[A-Z])\b", block.words) if block.kind == Kind.HEADING else None
    return numbered is not None and numbered[1].lower() in word_set("sections.alternative_labels")


def _could_name_procedure(block: Block) -> bool:
    if block.words.lower().startswith("for "):
        return False
    is_line = block.kind is None and block.follows_gap and not block.depth and is_name(block.words)
    return is_line or (block.kind == Kind.HEADING and block.marker == Marker.NONE)
