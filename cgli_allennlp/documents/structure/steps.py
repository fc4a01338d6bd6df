"""Cuts steps into sentences, and gives each the number that its writer gave the step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.list_markers import STEP_NUMBER
from cgli_allennlp.text.sentences import sentence_ranges

_RUN_ON_NUMBER = re.compile(r"\(?(\d{1,3})[.)](?:\s+|$)")


def labelled_steps(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yields a block for each sentence of a step, and the other blocks as they are."""
    heading_label: str | None = None
    # The depth and label of each numbered item that the next block may belong to.
    items: list[tuple[int, str]] = []
    for block in _with_lists_joined(blocks):
        if block.level:
            heading_label, items = block.label, []
        if block.kind != Kind.STEP:
            yield replace(block, label=None)
            continue
        own_depth = block.depth - (block.marker != Marker.NONE)
        items = [item for item in items if item[0] <= own_depth]
        label = items[-1][1] if items else heading_label
        if block.label and not block.level:
            label = _nested(items[-1][1], block.label) if items else block.label
            items.append((block.depth, label))
        yield from _sentences(replace(block, label=label))


def _nested(outer: str, inner: str) -> str:
    if inner.startswith(f"{outer}."):
        return inner
    return f"{outer}{inner}" if outer[-1].isdigit() and inner.isalpha() else f"{outer}.{inner}"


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
    return is_under and not is_sibling and not is_imperative(block.words)


def _sentences(block: Block) -> Iterator[Block]:
    label = block.label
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
