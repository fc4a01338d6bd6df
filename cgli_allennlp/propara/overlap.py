"""Keeps dev and test text out of extra training data."""

import logging
from collections.abc import Iterable, Sequence

from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.words import WORD

logger = logging.getLogger(__name__)


def without_overlap(paragraphs: Sequence[Paragraph], held_out_paths: Iterable[str]) -> list[Paragraph]:
    """Drops the paragraphs that share a prompt or a sentence with a held-out file, whatever its labels."""
    held_out = {
        text
        for path in held_out_paths
        for paragraph in read_paragraphs(path, need_text=True)
        for text in _texts(paragraph)
    }
    kept = [paragraph for paragraph in paragraphs if held_out.isdisjoint(_texts(paragraph))]
    logger.info(
        "Left out %d of %d silver paragraphs, which share a prompt or sentence with held-out data.",
        len(paragraphs) - len(kept),
        len(paragraphs),
    )
    return kept


def _texts(paragraph: Paragraph) -> set[str]:
    return {" ".join(WORD.findall(text.lower())) for _, text in paragraph.passage.segments()} - {""}
