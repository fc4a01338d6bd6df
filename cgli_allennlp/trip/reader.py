"""Turns TRIP's files into instances."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.plugin.data_paths import each_path, local_path
from cgli_allennlp.plugin.input_field import InputField
from cgli_allennlp.trip.configuration import configured_attributes
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.restating import restated
from cgli_allennlp.trip.types import Example, Verdict

logger = logging.getLogger(__name__)

# Apart from the run's seed, so that runs with different seeds hold out the same stories.
_SEED = 0


@DatasetReader.register("trip")
class TripReader(DatasetReader):
    """Reads any TRIP format, labelled or not. The path of an official file may end in a part, as `#train`.

    # Parameters

    entities_per_instance : Splits pairs into distinct stories, and those by entity, for training.
    plausible_only : Keeps only the plausible stories, from which only states are learned.
    augment : Has no effect. The configs in older archives have it.
    repeat_plausible : When pairs are split, keeps a plausible story once for each pair that it is in, so that
        the two classes are as large. If false, it is kept once.
    attributes : The model's attributes, if they are not TRIP's. A file's own are matched to them by name.
    """

    def __init__(
        self,
        entities_per_instance: int | None = None,
        plausible_only: bool = False,
        augment: Sequence[str] = (),
        repeat_plausible: bool = False,
        attributes: list[Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs)
        if entities_per_instance is not None and entities_per_instance < 1:
            raise ConfigurationError("entities_per_instance must be at least 1, or null for no split.")
        if augment:
            logger.warning('"augment" has no effect. Remove it from the config.')
        self.attributes = configured_attributes(attributes)
        self._entities_per_instance = entities_per_instance
        self._plausible_only = plausible_only
        self._repeat_plausible = repeat_plausible

    def text_to_instance(self, example: Example) -> Instance:
        """Returns the instance for one `example`, with its labels if it has them."""
        has_states = any(story.has_states for story in example.stories)
        return _instance(example, example.verdicts if example.verdicts or has_states else None)

    def examples(self, file_path: Any) -> list[Example]:
        """Returns the examples at `file_path`, a config's data path. Override this to read another format."""
        if not isinstance(file_path, Mapping):
            examples = read_examples(local_path(str(file_path), "trip"), self.attributes)
            if not all(story.sentences for example in examples for story in example.stories):
                raise InputError(f'{file_path}: a story has no "sentences". Add them, as a list of strings.')
            return examples
        if set(file_path) != {"file", "held_out_share", "part"} or file_path["part"] not in (
            "held_out",
            "rest",
        ):
            raise ConfigurationError(
                'A divided data path needs "file", "held_out_share" and "part": held_out or rest.'
            )
        if not 0 < file_path["held_out_share"] < 1:
            raise ConfigurationError("held_out_share must be between 0 and 1.")
        examples = [one for path in each_path(file_path["file"]) for one in self.examples(path)]
        bases = sorted({example.base_story for example in examples})
        held_out = Random(_SEED).sample(bases, max(1, round(file_path["held_out_share"] * len(bases))))
        return [one for one in examples if (one.base_story in held_out) == (file_path["part"] == "held_out")]

    def _read(self, file_path: Any) -> Iterator[Instance]:
        examples = [
            one for path in each_path(file_path) for one in self._in_own_terms(self.examples(path), path)
        ]
        if self._entities_per_instance or self._plausible_only:
            return iter(self.shard_iterable(self._single_stories(examples)))
        return map(self.text_to_instance, self.shard_iterable(examples))

    def _in_own_terms(self, examples: list[Example], file_path: Any) -> list[Example]:
        own = []
        for example in examples:
            with located(f"{file_path}: {example.label}"):
                own.append(restated(example, self.attributes))
        theirs = {one.name for example in examples for one in example.attributes}
        if unused := sorted(theirs - {one.name for one in self.attributes}):
            logger.warning(
                "%s: the labels for %s are not used, since the reader's attributes lack them.",
                file_path,
                ", ".join(unused),
            )
        return own

    def _single_stories(self, examples: list[Example]) -> Iterator[Instance]:
        seen = set()
        for example in examples:
            if not example.is_labelled_pair:
                yield self.text_to_instance(example)
                continue
            for story, verdict in zip(example.stories, example.verdicts, strict=True):
                if story in seen or (self._plausible_only and not verdict.is_plausible):
                    continue
                if not (self._repeat_plausible and verdict.is_plausible):
                    seen.add(story)
                total = max(len(story.entities), 1)
                size = self._entities_per_instance or total
                for first in range(0, total, size):
                    part = replace(story, entities=story.entities[first : first + size])
                    alone = Example(example.id, (part,), split=example.split, attributes=example.attributes)
                    # With no implausible story to learn from, only the states are learned.
                    yield _instance(alone, [] if self._plausible_only else [verdict])


def unlabelled_instance(example: Example) -> Instance:
    """Returns an instance for `example` that has no labels, and so gives no loss."""
    return _instance(example, None)


def _instance(example: Example, verdicts: list[Verdict] | None) -> Instance:
    fields = {"example": InputField(example)}
    if verdicts is not None:
        fields["verdicts"] = MetadataField(verdicts)
    return Instance(fields)
