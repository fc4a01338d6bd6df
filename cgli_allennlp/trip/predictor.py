"""One or two stories in, and their plausibility, conflicts and states out."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from allennlp.data import Instance
from allennlp.data.fields import MetadataField
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import completed
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.plugin.interpretation import InterpretablePredictor
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.trip.attributes import Attributes
from cgli_allennlp.trip.formats.json_records import from_json, story_records
from cgli_allennlp.trip.model import CgliStory
from cgli_allennlp.trip.reader import unlabelled_instance
from cgli_allennlp.trip.types import Entity, Story, Verdict


@Predictor.register("trip")
class TripPredictor(InterpretablePredictor):
    """Says whether a story is plausible, which of its sentences conflict, and what state each thing is in."""

    kind = "example"
    default_entity_finder = "all_things"
    _model: CgliStory

    @property
    def attributes(self) -> Attributes:
        """Returns the attributes that the model tracks."""
        return self._model.attributes

    @torch.no_grad()
    def judge_all(self, stories: Sequence[Story]) -> list[Story]:
        """Judges each of the `stories` by itself, in shared transformer calls."""
        return self._model.predict_stories(stories)

    def parse(self, record: JsonObject) -> Instance:
        stories = [completed(story, self.find_entities) for story in story_records(record)]
        example = from_json(record | {"stories": stories, "attributes": None}, self.attributes)
        if not all(story.sentences for story in example.stories):
            raise InputError('a story has no "sentences". Add them, as a list of strings.')
        return unlabelled_instance(example)

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["example"].metadata)

    def predictions_to_labeled_instances(self, instance: Instance, outputs: JsonObject) -> list[Instance]:
        """Returns `instance` alone, labelled with the plausibility and the conflict in `outputs`."""
        example, predicted = instance["example"].metadata, outputs["prediction"]
        verdicts = []
        for index, story in enumerate(predicted["stories"]):
            is_alone = predicted["plausible_story"] is None
            is_plausible = story["plausibility"] >= 0.5 if is_alone else index == predicted["plausible_story"]
            conflict = tuple(story["conflict"]) if story["conflict"] and not is_plausible else None
            verdicts.append(Verdict(is_plausible, conflict))
        bare = (Story(one.sentences, tuple(map(Entity, one.passage.entities))) for one in example.stories)
        labelled = unlabelled_instance(replace(example, stories=tuple(bare), plausible_story=None))
        labelled.add_field("verdicts", MetadataField(verdicts))
        return [labelled]

    def passages(self, instance: Instance) -> list[Passage]:
        return [story.passage for story in instance["example"].metadata.stories]

    def answer(self, instance: Instance) -> JsonObject:
        verdicts = instance["verdicts"].metadata
        return {
            "stories": [
                {"is_plausible": one.is_plausible, "conflict": one.conflict and list(one.conflict)}
                for one in verdicts
            ]
        }
