"""Batches in which a plausible story meets all its variants, so that the model encodes it once."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

from allennlp.data import Instance
from allennlp.data.samplers import BatchSampler


@BatchSampler.register("story_families")
class StoryFamilies(BatchSampler):
    """Batches each plausible story with all its variants, which are its family, so that it is encoded once.

    # Parameters

    families_per_batch : How many families make a batch.
    shuffle : Whether the families come in a new random order in each epoch.
    """

    def __init__(self, families_per_batch: int = 2, shuffle: bool = True) -> None:
        self._size = families_per_batch
        self._shuffle = shuffle

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        """Yields the indices among `instances` that make up each batch."""
        families = _families(instances)
        if self._shuffle:
            random.shuffle(families)
        for first in range(0, len(families), self._size):
            yield [index for family in families[first : first + self._size] for index in family]

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        """Returns how many batches these `instances` make."""
        return ceil(len(_families(instances)) / self._size)


def _families(instances: Sequence[Instance]) -> list[list[int]]:
    families = defaultdict(list)
    for index, instance in enumerate(instances):
        families[instance["example"].metadata.base_story].append(index)
    return list(families.values())
