"""Divides a procedure at its headings, and says what each heading announces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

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
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative, is_plainly_imperative


@dataclass
class Region:
    """Holds a heading and the blocks up to the next one. The first region has no heading."""

    heading: Block | None
    # What this heading says that they are, or else what the one above it says.
    topic: Topic | None
    is_under_steps: bool = False
    blocks: list[Block] = field(default_factory=list)

    @property
    def body(self) -> list[Block]:
        """Returns the blocks whose kind is still open."""
        return [block for block in self.blocks if block.kind is None]

    @property
    def is_numbered(self) -> bool:
        return any(block.marker == Marker.NUMBER for block in self.body)

    def settle(self, kinds: Sequence[Kind | None]) -> None:
        """Gives the first blocks of the body these kinds."""
        given = iter(kinds)
        self.blocks = [
            replace(block, kind=kind) if block.kind is None and (kind := next(given, None)) else block
            for block in self.blocks
        ]


def regions_of(blocks: Sequence[Block]) -> list[Region]:
    regions = [Region(None, None)]
    # The level and topic of each heading that the next block is under.
    above: list[tuple[int, Topic | None]] = []
    for block in _with_remarks_marked(blocks):
        if block.kind != Kind.HEADING or _is_aside_heading(block):
            regions[-1].blocks.append(block)
            continue
        while above and above[-1][0] >= block.level:
            above.pop()
        own = Topic.STEPS if block.marker == Marker.NUMBER else heading_topic(block.words)
        inherited = above[-1][1] if above else None
        regions.append(Region(block, own or inherited, inherited == Topic.STEPS))
        above.append((block.level, own or inherited))
    for region in regions:
        if region.heading and not named_topic(region.heading.words) and _has_steps(region, region.heading):
            region.topic = Topic.STEPS
    return regions


def mostly_instruct(blocks: Sequence[Block]) -> bool:
    outer = [block.words for block in blocks if block.depth <= 1] or [block.words for block in blocks]
    return bool(outer) and any(
        2 * sum(map(instructs, outer)) >= len(outer) for instructs in (is_plainly_imperative, is_imperative)
    )


def _has_steps(region: Region, heading: Block) -> bool:
    """Says so where a heading only sounds like another section, as "Mix ingredients" does."""
    if region.topic not in (Topic.SUPPLIES, Topic.NOTES):
        return False
    body = region.body
    if region.is_under_steps and region.is_numbered:
        return True
    has_sentences = any((one.label or has_stop(one.words)) and not is_quantity(one.words) for one in body[:1])
    return has_sentences and is_imperative(heading.words) and mostly_instruct(body)


def _is_aside_heading(block: Block) -> bool:
    """A line such as "Tip" heads one remark, after which the text goes on as before."""
    return block.kind == Kind.HEADING and block.level >= LINE_LEVEL and is_aside_label(block.words)


def _with_remarks_marked(blocks: Sequence[Block]) -> Iterator[Block]:
    in_aside = follows_label = False
    for block in blocks:
        in_aside = (follows_label or (in_aside and not block.follows_gap)) and not block.label
        follows_label = _is_aside_heading(block)
        in_aside &= block.kind != Kind.HEADING
        is_prose = (
            block.kind is None and block.marker != Marker.NUMBER and (in_aside or is_remark(block.words))
        )
        yield replace(block, kind=Kind.INTRODUCTION) if is_prose else block
