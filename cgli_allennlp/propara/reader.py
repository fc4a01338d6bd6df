"""Turns ProPara's files into instances."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField, TensorField

from cgli_allennlp.io.errors import located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.plugin.data_paths import each_path, local_path
from cgli_allennlp.plugin.input_field import InputField
from cgli_allennlp.propara.alignment import AlignmentCount, Occurrences, align
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.formats.checks import check_paragraph
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.overlap import without_overlap
from cgli_allennlp.propara.tags import tags_of
from cgli_allennlp.propara.types import Paragraph

logger = logging.getLogger(__name__)


@DatasetReader.register("propara")
class ProParaReader(DatasetReader):
    """Reads any ProPara format, labelled or not.

    The data path is a file, a leaderboard folder, a list of those, or
    `{"gold": path, "silver": path, "held_out": [paths]}`.

    # Parameters

    entities_per_instance : Splits each paragraph for training. By default an instance is a whole paragraph.
    """

    def __init__(self, entities_per_instance: int | None = None, **kwargs: Any) -> None:
        super().__init__(manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs)
        if entities_per_instance is not None and entities_per_instance < 1:
            raise ConfigurationError("entities_per_instance must be at least 1, or null for no split.")
        self._entities_per_instance = entities_per_instance

    def text_to_instance(self, paragraph: Paragraph) -> Instance:
        """Returns the instance for one `paragraph`, with its labels if it has them."""
        check_paragraph(paragraph)
        return _instance(paragraph, align(paragraph) if paragraph.is_labelled else None)

    def paragraphs(self, file_path: Any) -> list[Paragraph]:
        """Returns the paragraphs at `file_path`, which is a config's data path.

        Override this to read another format. What it returns gets the checks that files get.
        """
        if not isinstance(file_path, Mapping):
            return read_paragraphs(local_path(str(file_path), "propara"), need_text=True)
        if set(file_path) != {"gold", "silver", "held_out"}:
            raise ConfigurationError('A mixed data path needs exactly "gold", "silver" and "held_out".')
        silver = without_overlap(
            self._in_each(file_path["silver"]),
            [local_path(path, "propara") for path in each_path(file_path["held_out"])],
        )
        return self._in_each(file_path["gold"]) + silver

    def _in_each(self, file_path: Any) -> list[Paragraph]:
        return [paragraph for path in each_path(file_path) for paragraph in self.paragraphs(path)]

    def _checked_paragraphs(self, file_path: Any) -> list[Paragraph]:
        paragraphs = self._in_each(file_path)
        if type(self).paragraphs is ProParaReader.paragraphs:
            return paragraphs
        faults, words = Faults(), StateWords()
        for paragraph in paragraphs:
            with faults.of(), located(str(file_path)):
                check_paragraph(paragraph)
        faults.check()
        paragraphs = [replace(one, entities=tuple(map(words.entity, one.entities))) for one in paragraphs]
        words.warn(str(file_path))
        return paragraphs

    def _read(self, file_path: Any) -> Iterator[Instance]:
        count = AlignmentCount()
        for paragraph in self.shard_iterable(self._checked_paragraphs(file_path)):
            aligned = align(paragraph) if paragraph.is_labelled else None
            count.add(aligned or [])
            total = max(len(paragraph.entities), 1)
            size = self._entities_per_instance or total
            for part in (slice(first, first + size) for first in range(0, total, size)):
                yield _instance(
                    replace(paragraph, entities=paragraph.entities[part]), aligned and aligned[part]
                )
        if count.locations:
            logger.info("%s: %s", file_path, count)


def unlabelled_instance(paragraph: Paragraph) -> Instance:
    """Returns an instance for `paragraph` that has no labels, and so gives no loss."""
    return _instance(paragraph, None)


def _instance(paragraph: Paragraph, locations: list[list[Occurrences]] | None) -> Instance:
    fields = {"paragraph": InputField(paragraph)}
    if locations is not None:
        # Shape: (entities, steps)
        tags = torch.tensor([tags_of(entity) for entity in paragraph.entities], dtype=torch.long)
        fields["tags"] = TensorField(tags.view(len(paragraph.entities), len(paragraph.sentences)), 0)
        fields["locations"] = MetadataField(locations)
    return Instance(fields)
