"""Divides a text into its title, headings, supplies and steps. Every word lands in one of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cgli_allennlp.documents.document import Kind
from cgli_allennlp.io.text_files import LINE_END
from cgli_allennlp.text.list_markers import LIST_MARKER
from cgli_allennlp.text.sentences import sentence_ranges


@dataclass(frozen=True)
class Block:
    kind: Kind
    start: int
    end: int
    # "bullet" or "number", for an item of a list.
    marker: str = ""


_SUPPLIES = re.compile(
    r"\W*(?:ingredients?|materials?|equipment|tools|supplies|reagents|parts|"
    r"(?:what |things )?you(?:['\u2019]ll| will)? need)"
    r"(?:\s+(?:and|&)\s+(?!methods?)\w+|\s+(?:needed|required|list|for\b.*)|\s*\(.*\))?\W*",
    re.IGNORECASE,
)
_STEPS = re.compile(
    r"\W*(?:steps|method|directions|instructions|procedure|preparation|protocol)\W*", re.IGNORECASE
)
_HEADING = re.compile(r"\s{0,3}(#{1,6})\s+(.*?)(?:\s+#+)?\s*$")
_RULE = re.compile(r"\s*(?:[-=*_]\s*){3,}$")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_QUOTE = re.compile(r"\s*(?:>\s*)*")
_ENDS_SENTENCE = re.compile(r"[.!?\u2026][\W_]*$")
# A shorter line was not wrapped: its writer ended it.
_WRAPPED_CHARACTERS = 55
_HEADING_WORDS = 4
_TITLE_WORDS = 14


def text_blocks(text: str) -> list[Block]:
    """For plain text and Markdown."""
    blocks: list[Block] = []
    is_open = in_code = False
    starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    lines = LINE_END.split(text)
    in_front_matter = lines[0] == "---" and "---" in lines[2:] and ":" in lines[1]
    for number, (start, line) in enumerate(zip(starts, lines, strict=True)):
        end, indent = start + len(line.rstrip()), _QUOTE.match(line).end()  # type: ignore[union-attr]
        if _FENCE.match(line) or (in_front_matter and line == "---"):
            in_code, in_front_matter, is_open = not in_code, in_front_matter and number == 0, False
        elif in_code and line.strip():
            blocks.append(Block(Kind.VERBATIM, start, end))
        elif (
            _RULE.match(line)
            and is_open
            and not blocks[-1].marker
            and not _ENDS_SENTENCE.search(lines[number - 1])
        ):
            blocks[-1], is_open = replace(blocks[-1], kind=Kind.HEADING), False
        elif _RULE.match(line) or start + indent >= end:
            is_open = False
        elif heading := _HEADING.match(line):
            blocks.append(Block(Kind.HEADING, start + heading.start(2), start + heading.end(2)))
            is_open = False
        elif marker := LIST_MARKER.match(line, indent):
            kind = "number" if re.search(r"\w[.):]|\d", marker.group()) else "bullet"
            blocks.append(Block(Kind.STEP, min(start + marker.end(), end), end, kind))
            is_open = True
        elif is_open and _goes_on(text, blocks[-1], lines[number - 1], line):
            blocks[-1] = replace(
                blocks[-1],
                start=blocks[-1].start if blocks[-1].start < blocks[-1].end else start + indent,
                end=end,
            )
        else:
            blocks.append(Block(Kind.STEP, start + indent, end))
            is_open = True
    return blocks


def _goes_on(text: str, block: Block, previous: str, line: str) -> bool:
    if block.start == block.end:
        return True
    if _is_label(text[block.start : block.end]) or _is_label(line) or _ENDS_SENTENCE.search(previous):
        return False
    is_lower = line.lstrip()[0].islower()
    is_indented = line[0].isspace() and bool(block.marker)
    opened_in_upper = text[block.start].isupper() and not _SUPPLIES.fullmatch(
        text[block.start : block.end].partition(":")[0]
    )
    is_cut = re.search(r"(?:,|\b(?:the|a|an|to|of|in|into|with|and|or|at|for|on))\s*$", previous)
    return bool(
        is_indented or is_cut or (is_lower and (opened_in_upper or len(previous) >= _WRAPPED_CHARACTERS))
    )


def _is_label(line: str) -> bool:
    """As "Ingredients" and "For the sauce:" are."""
    is_short = len(line.split()) <= _HEADING_WORDS and line.rstrip("*_ ").endswith(":")
    is_named = not _ENDS_SENTENCE.search(line) and (_SUPPLIES.fullmatch(line) or _STEPS.fullmatch(line))
    return bool(is_short or is_named)


def arranged(text: str, blocks: Sequence[Block]) -> list[Block]:
    """Find the title and the supplies among blocks that do not say so, and cut the steps into sentences."""
    blocks = [block for block in blocks if text[block.start : block.end].strip()]
    result: list[Block] = []
    # Within a list of supplies, the marker of its items so far.
    supplies: str | None = None
    for index, block in enumerate(blocks):
        content = text[block.start : block.end]
        label, colon, rest = content.partition(":")
        is_first = all(one.kind == Kind.VERBATIM for one in result)
        if block.kind in (Kind.VERBATIM, Kind.TITLE):
            result.append(block)
        elif block.kind == Kind.HEADING or (not block.marker and _is_label(content)):
            is_section = _SUPPLIES.fullmatch(content) or _STEPS.fullmatch(content)
            result.append(replace(block, kind=Kind.TITLE if is_first and not is_section else Kind.HEADING))
            is_subsection = supplies is not None and content.lower().lstrip("*_").startswith("for ")
            supplies = "unknown" if _SUPPLIES.fullmatch(content) or is_subsection else None
        elif colon and _SUPPLIES.fullmatch(label) and rest.strip():
            result += _listed_supplies(text, block, block.start + len(label) + 1)
        elif is_first and _is_title(text, block, blocks[index + 1 :]):
            result.append(replace(block, kind=Kind.TITLE))
        elif supplies in ("unknown", block.marker) and (block.marker or not _is_prose(content)):
            result.append(replace(block, kind=Kind.SUPPLY))
            supplies = block.marker
        else:
            result += _sentences(text, block)
            supplies = None
    return result


def _is_prose(content: str) -> bool:
    return bool(_ENDS_SENTENCE.search(content)) and not content[0].isdigit()


def _is_title(text: str, block: Block, later: Sequence[Block]) -> bool:
    """A first line with no full stop, unless no other line has one either."""
    content = text[block.start : block.end]
    if (
        block.marker
        or not later
        or re.search(r"[.!]\W*$|[.!?] ", content)
        or len(content.split()) > _TITLE_WORDS
    ):
        return False
    return content.lower().startswith("how ") or any(
        one.marker or one.kind != Kind.STEP or _ENDS_SENTENCE.search(text[one.start : one.end])
        for one in later
    )


def _listed_supplies(text: str, block: Block, start: int) -> list[Block]:
    end = start + sentence_ranges(text[start : block.end])[0][1]
    items = re.compile(r"[^,;\s][^,;]*").finditer(text, start, end)
    supplies = (Block(Kind.SUPPLY, item.start(), item.start() + len(item.group().rstrip())) for item in items)
    return [Block(Kind.HEADING, block.start, start), *supplies, *_sentences(text, replace(block, start=end))]


def _sentences(text: str, block: Block) -> Iterator[Block]:
    for start, end in sentence_ranges(text[block.start : block.end]):
        sentence = text[block.start + start : block.start + end]
        # A list may run on in one line: "1. Mix. 2. Bake."
        marker = (
            re.match(r"\(?\d{1,3}[.)](?:\s+|$)", sentence) if start and block.marker == "number" else None
        )
        if re.search(r"\w", sentence[marker.end() if marker else 0 :]):
            yield replace(
                block, start=block.start + start + (marker.end() if marker else 0), end=block.start + end
            )
