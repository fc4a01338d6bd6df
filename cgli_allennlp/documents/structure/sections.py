"""Runs the passes that settle which blocks are a page's introduction, supplies, steps and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cgli_allennlp.documents.blocks import Block
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.structure.groups import grouped
from cgli_allennlp.documents.structure.headings import has_stop, is_remark
from cgli_allennlp.documents.structure.labels import labelled_steps, with_typed_numbers
from cgli_allennlp.documents.structure.navigation import without_navigation
from cgli_allennlp.documents.structure.outline import outlined
from cgli_allennlp.documents.structure.procedures import procedures
from cgli_allennlp.documents.structure.regions import regions_of
from cgli_allennlp.documents.structure.steps import mark_steps
from cgli_allennlp.documents.structure.supplies import mark_supplies


def arranged(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yields the blocks with the kind, label, group and section of each."""
    outline = outlined(without_navigation(with_typed_numbers(blocks)))
    divided = [list(_settled(procedure)) for procedure in procedures(outline)]
    if not any(block.kind == Kind.STEP for procedure in divided for block in procedure):
        # The only running text there is must be the procedure, whatever its heading says.
        divided = [
            [replace(one, kind=Kind.STEP) if _is_loose_prose(one) else one for one in procedure]
            for procedure in divided
        ]
    for section, procedure in enumerate(divided):
        for block in grouped(labelled_steps(procedure)):
            yield replace(block, section=section) if section else block


def _settled(procedure: Sequence[Block]) -> Iterator[Block]:
    """The passes call all other prose an introduction. After the first supply or step, it is a note."""
    regions = regions_of(procedure)
    mark_supplies(regions)
    mark_steps(regions)
    has_begun = False
    for region in regions:
        for block in [region.heading, *region.blocks] if region.heading else region.blocks:
            has_begun |= block.kind in (Kind.SUPPLY, Kind.STEP)
            yield replace(block, kind=Kind.NOTE) if has_begun and block.kind == Kind.INTRODUCTION else block


def _is_loose_prose(block: Block) -> bool:
    is_prose = block.kind in (Kind.INTRODUCTION, Kind.NOTE) and has_stop(block.words)
    return is_prose and not is_remark(block.words)
