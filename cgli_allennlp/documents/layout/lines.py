"""Makes blocks of typed lines: it finds list markers and underlined headings, and joins wrapped lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cgli_allennlp.documents.blocks import Block, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.layout.markers import item_marker
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.headings import Topic, has_stop, is_remark, named_topic
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative
from cgli_allennlp.text.list_markers import ListMarker
from cgli_allennlp.text.sentences import sentence_ranges
from cgli_allennlp.text.word_lists import word_set

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|$)")
_RULE = re.compile(r"(?:[-=*_~#]\s*+){3,}")
_HASHES = re.compile(r"(#{1,6})\s+")
_PICTURE = re.compile(
    r"(?!\u26a0)[\u2190-\u21ff\u23e9-\u23ff\u25b6\u2600-\u27bf"
    r"\u2b00-\u2bff\U0001f300-\U0001faff\u200d\ufe0f]++\s*(?=\S)"
)
# A shorter line was not wrapped: its writer ended it.
_WRAPPED_CHARACTERS = 55
_LABEL_WORDS = 4


@dataclass
class _OpenBlock:
    """Holds a block that may take more lines."""

    start: int
    end: int
    first_line: str
    last_line: str
    block: Block
    follows_gap: bool


def line_blocks(text: Rewritten, *, is_wrapped: bool = False, is_item: bool = False) -> Iterator[Block]:
    """Yields the blocks of a paragraph, or of a whole plain text.

    `is_wrapped` says that a line end seldom means anything, as in a Markdown paragraph. `is_item` says that
    the format has already taken a list marker from the first line.
    """
    found: list[_OpenBlock] = []
    # The indentation of each list item that is open.
    items: list[int] = []
    follows_gap = True
    for match in _LINE.finditer(text.text):
        line, indent = match[1].strip(), len(match[1]) - len(match[1].lstrip())
        start, last = match.start() + indent, None if follows_gap else found[-1]
        end = start + len(line)
        if not line or _RULE.fullmatch(line):
            if line and last and not last.block.depth and not has_stop(last.last_line):
                last.block = replace(last.block, kind=Kind.HEADING, level=1 if line[0] == "=" else 2)
            follows_gap = True
            continue
        marker = None if is_item and not found else item_marker(line)
        # Markdown lets an unfinished sentence of an item go on without indentation.
        in_item = (is_item or bool(items)) and _is_indented(text, start)
        in_item |= is_item and last is not None and not has_stop(last.last_line)
        if hashes := _HASHES.match(line):
            block, start, items = Block(text, Kind.HEADING, len(hashes[1])), start + hashes.end(), []
        elif not (marker or is_item) and (picture := _PICTURE.match(line)) and not is_remark(line):
            # An emoji may open a heading as well as an item, so it says only that a line is new.
            block, start, items = Block(text), start + picture.end(), []
        elif last and _goes_on(last, line, marker, is_wrapped, in_item):
            last.end, last.first_line, last.last_line = end, last.first_line or line, line
            continue
        elif marker:
            items = [*(outer for outer in items if outer + 1 < indent), indent]
            kind = Marker.NUMBER if marker.label else Marker.BULLET
            block, start = Block(text, marker=kind, label=marker.label, depth=len(items)), start + marker.end
        else:
            items = [outer for outer in items if outer < indent or not follows_gap]
            block = Block(text, depth=len(items))
        line = text.text[start:end]
        found.append(_OpenBlock(start, end, line, line, block, follows_gap))
        follows_gap = False
    return (
        replace(one.block, text=text[one.start : one.end].stripped(), follows_gap=one.follows_gap)
        for one in found
    )


def _is_indented(text: Rewritten, start: int) -> bool:
    """Says whether a line is indented in the file, even if its format has taken the spaces away."""
    before, first = text.origins[start - 1], text.origins[start]
    return text.text[start - 1] in " \t" or bool(before and first and first[0] > before[1])


def _goes_on(last: _OpenBlock, line: str, marker: ListMarker | None, is_wrapped: bool, in_item: bool) -> bool:
    """Says whether a line belongs to the block above it."""
    previous = last.last_line
    if not previous:
        return marker is None
    is_cut = previous.endswith(",") or previous[-20:].split()[-1].lower() in word_set("sentences.cut_words")
    if marker:
        # "Heat the oven to" may wrap before "350. Then bake."
        return is_cut and not last.block.depth and (marker.label or "").isdigit() and marker.label != "1"
    if last.block.kind or _is_label(last.first_line) or _is_label(line) or is_remark(line):
        return False
    if has_stop(previous):
        is_short_form = not line[0].isupper() and len(sentence_ranges(f"{previous[-40:]} {line[:40]}")) == 1
        return is_short_form or in_item or (is_wrapped and is_remark(last.first_line))
    if previous.endswith(":") and not in_item and is_quantity(line):
        return False
    goes_on = is_cut or in_item or _looks_wrapped(last.first_line, previous, line, is_wrapped)
    if not goes_on or previous.endswith(",") or not line[0].isupper():
        return goes_on
    return not (_instructs(line) if is_cut else is_imperative(line))


def _looks_wrapped(first: str, previous: str, line: str, is_wrapped: bool) -> bool:
    """Tells a sentence that goes on from a list that has no markers and no full stops."""
    if named_topic(first[:40].partition(":")[0]) == Topic.SUPPLIES or (
        first[0].isdigit() and line[0].isdigit()
    ):
        return False
    is_long, has_many_words = len(previous) >= _WRAPPED_CHARACTERS, len(previous.split()) > _LABEL_WORDS
    if line[0].islower():
        is_joined = is_long or line.startswith(("and ", "or "))
        return is_joined or (first[0].isupper() and (has_many_words or _instructs(first)))
    if re.search(r"[.!?](?:\s|$)", line):
        return is_long or (is_wrapped and has_many_words) or _instructs(first)
    if is_wrapped:
        return is_long or (line[0].isdigit() and _instructs(first))
    return is_long and len(line) >= _WRAPPED_CHARACTERS


def _instructs(line: str) -> bool:
    """No line is wrapped after two words, so one as short as "Ground cinnamon" must leave no doubt."""
    return is_imperative(line) if len(line.split()) > 2 else is_plainly_imperative(line)


def _is_label(line: str) -> bool:
    """Says whether a line stands for a heading, as "Ingredients" and "For the sauce:" do."""
    if line.endswith(":"):
        return len(line.split(maxsplit=_LABEL_WORDS)) <= _LABEL_WORDS and not line[0].islower()
    return not has_stop(line) and ":" not in line and line[0].isupper() and named_topic(line) is not None


def item_blocks(text: Rewritten, item: Block, *, is_wrapped: bool = False) -> Iterator[Block]:
    """Yields the blocks of a paragraph that a format has placed. `item` has that place and any marker."""
    is_item = item.marker != Marker.NONE
    for index, block in enumerate(line_blocks(text, is_wrapped=is_wrapped, is_item=is_item)):
        marked = item if index == 0 and is_item else block
        yield replace(
            block,
            kind=item.kind or block.kind,
            marker=marked.marker,
            label=marked.label,
            depth=block.depth + item.depth,
            follows_gap=block.follows_gap if index else item.follows_gap,
            link=item.link,
        )
