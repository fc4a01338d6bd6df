"""One or two stories in, and their plausibility, conflicts and states out."""

from collections.abc import Sequence

import torch
from allennlp.data import Instance
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import completed
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.trip.attributes import Attributes
from cgli_allennlp.trip.formats.json_records import from_json, story_records
from cgli_allennlp.trip.model import CgliStory
from cgli_allennlp.trip.reader import unlabelled_instance
from cgli_allennlp.trip.types import Entity, Story


@Predictor.register("trip")
class TripPredictor(RecordPredictor):
    kind = "example"
    default_entity_finder = "all_things"
    _model: CgliStory

    @property
    def attributes(self) -> Attributes:
        """Returns the attributes that the model tracks."""
        return self._model.attributes

    def judge(self, sentences: Sequence[str], entities: Sequence[str]) -> Story:
        """Returns the story with its plausibility, and with a conflict and its reason if it has them."""
        return self.judge_all([Story(tuple(sentences), tuple(map(Entity, entities)))])[0]

    @torch.no_grad()
    def judge_all(self, stories: Sequence[Story]) -> list[Story]:
        """Judges each story by itself, in shared transformer calls."""
        return self._model.predict_stories(stories)

    def parse(self, record: JsonObject) -> Instance:
        stories = [completed(story, self.find_entities) for story in story_records(record)]
        example = from_json(record | {"stories": stories, "attributes": None}, self.attributes)
        if not all(story.sentences for story in example.stories):
            raise InputError('a story has no "sentences". Add them, as a list of strings.')
        return unlabelled_instance(example)

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["example"].metadata)
