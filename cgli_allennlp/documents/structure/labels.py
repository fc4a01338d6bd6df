"""Finds the numbers that writers gave their steps, and gives each sentence that of its step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.outline import is_running_text
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.list_markers import STEP_NUMBER
from cgli_allennlp.text.sentences import sentence_ranges

_BARE_NUMBER = re.compile(r"(\d{1,2})(?:\s*[:\u2013\u2014-])?\s+(?=[^\W\d_])")
_RUN_ON_NUMBER = re.compile(r"\(?(\d{1,3})[.)](?:\s+|$)")


def with_typed_numbers(blocks: Sequence[Block]) -> list[Block]:
    """Takes the numbers that have no full stop or bracket for labels, and leaves out empty blocks."""
    numbered = list(_with_lone_numbers(blocks))
    for count in _counts(numbered):
        steps = {index: _without_number(numbered[index]) for index in count}
        # "1 onion" may stand over "2 carrots".
        if len(count) > 1 and 2 * sum(is_imperative(step.words) for step in steps.values()) > len(count):
            for index, step in steps.items():
                numbered[index] = step
    return numbered


def _counts(blocks: Sequence[Block]) -> list[list[int]]:
    """Returns the indices of each series of lines that open with 1, 2, 3 and so on."""
    counts: list[list[int]] = [[]]
    for index, block in enumerate(blocks):
        found = _BARE_NUMBER.match(block.words) if block.kind is None and not block.depth else None
        number = found[1] if found else block.label
        if number == "1":
            counts.append([index])
        elif counts[-1] and number == str(len(counts[-1]) + 1):
            counts[-1].append(index)
        elif number:
            counts.append([])
    return [count for count in counts if not all(blocks[index].label for index in count)]


def _without_number(block: Block) -> Block:
    found = None if block.label else _BARE_NUMBER.match(block.words)
    if not found:
        return block
    return replace(block, text=block.text[found.end() :], marker=Marker.NUMBER, label=found[1], depth=1)


def _with_lone_numbers(blocks: Sequence[Block]) -> Iterator[Block]:
    """A number on a line of its own goes to the paragraph after it."""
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


def labelled_steps(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yields a block for each sentence of a step, and the other blocks as they are."""
    heading_label: str | None = None
    # The depth and label of each numbered item that the next block may belong to.
    items: list[tuple[int, str]] = []
    for block in _with_lists_joined(_with_bullets_nested(blocks)):
        if block.level:
            heading_label, items = block.label, []
        elif block.kind == Kind.HEADING and block.label:
            items = [(block.depth, block.label)]
        if block.kind != Kind.STEP:
            yield replace(block, label=None) if block.label else block
            continue
        own_depth = block.depth - (block.marker != Marker.NONE)
        items = [item for item in items if item[0] <= own_depth]
        label = items[-1][1] if items else heading_label
        if block.label and not block.level:
            label = _nested(items[-1][1], block.label) if items else block.label
            items.append((block.depth, label))
        yield from _sentences(block, label)


def _nested(outer: str, inner: str) -> str:
    if inner.startswith(f"{outer}."):
        return inner
    return f"{outer}{inner}" if outer[-1].isdigit() and inner.isalpha() else f"{outer}.{inner}"


def _with_bullets_nested(blocks: Sequence[Block]) -> list[Block]:
    """Bullets between two numbered steps belong to the first, however little they are indented."""
    nested, bullets, has_number = list(blocks), [], False
    for index, block in enumerate(blocks):
        if block.kind == Kind.STEP and block.marker == Marker.BULLET and block.depth == 1:
            bullets.append(index)
        elif block.level or (block.kind == Kind.STEP and block.label and block.depth == 1):
            if has_number and not block.level and block.label != "1":
                for place in bullets:
                    nested[place] = replace(blocks[place], depth=2)
            bullets, has_number = [], not block.level
    return nested


def _with_lists_joined(blocks: Sequence[Block]) -> Iterator[Block]:
    """Makes one sentence of "Add the following:" and the things listed under it."""
    index = 0
    while index < len(blocks):
        block, index = blocks[index], index + 1
        if block.kind == Kind.STEP and block.words.endswith(":"):
            later = (blocks[place] for place in range(index, len(blocks)))
            things = list(takewhile(lambda one: _is_thing_under(block, one), later))  # noqa: B023
            pieces = (piece for one in things for piece in (Rewritten.replacing(" "), one.text))
            block, index = replace(block, text=Rewritten.joined([block.text, *pieces])), index + len(things)
        yield block


def _is_thing_under(opener: Block, block: Block) -> bool:
    is_under = (
        block.kind == Kind.STEP and block.marker == Marker.BULLET and block.depth >= max(opener.depth, 1)
    )
    is_sibling = opener.marker == Marker.BULLET and block.depth == opener.depth
    return is_under and not is_sibling and (is_quantity(block.words) or not is_imperative(block.words))


def _sentences(block: Block, label: str | None) -> Iterator[Block]:
    for start, end in sentence_ranges(block.words):
        sentence = block.text[start:end]
        # A list may run on in one line: "1. Mix. 2. Bake."
        number = STEP_NUMBER.match(sentence.text) or _RUN_ON_NUMBER.match(sentence.text)
        if number and end < len(block.words) + bool(sentence.text[number.end() :]):
            label, sentence = number[1], sentence[number.end() :]
        if re.search(r"\w", sentence.text):
            yield replace(block, text=sentence, label=label)
        elif sentence.text:
            yield replace(block, text=sentence, kind=Kind.NOTE, label=None)
