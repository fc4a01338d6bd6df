"""Groups blocks into the lists that a reader sees."""

from collections.abc import Iterator, Sequence

from cgli_allennlp.documents.blocks import Block, Marker


def lists_in(blocks: Sequence[Block]) -> Iterator[range]:
    """Yields the indices of each list with its nested items, and of each block outside a list."""
    start = 0
    while start < len(blocks):
        end = start + sum(1 for _ in list_at(blocks, start))
        yield range(start, end)
        start = end


def list_at(blocks: Sequence[Block], start: int, is_loose: bool = False) -> Iterator[Block]:
    """Yields the blocks of the list that opens at `start`. Gaps do not end one that `is_loose`."""
    first = blocks[start]
    yield first
    for index in range(start + 1, len(blocks)):
        if first.marker == Marker.NONE or not _goes_on(first, blocks[index], is_loose):
            return
        yield blocks[index]


def _goes_on(first: Block, block: Block, is_loose: bool) -> bool:
    is_sibling = (block.marker, block.depth) == (first.marker, first.depth)
    starts_anew = block.label == "1" or (block.follows_gap and not block.label and not is_loose)
    return block.depth > first.depth or (is_sibling and not starts_anew)
