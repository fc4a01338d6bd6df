"""One JSON object in, one grid out."""

import torch
from allennlp.data import Instance
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import completed
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.propara.formats.json_records import from_json
from cgli_allennlp.propara.model import Cgli
from cgli_allennlp.propara.reader import unlabelled_instance
from cgli_allennlp.propara.types import Paragraph


@Predictor.register("propara")
class ProParaPredictor(RecordPredictor):
    kind = "paragraph"
    _model: Cgli

    def predict(
        self, sentences: list[str], entities: list[str] | None = None, prompt: str = ""
    ) -> JsonObject:
        return dict(self.predict_json({"sentences": sentences, "entities": entities, "prompt": prompt}))

    @torch.no_grad()
    def track(self, paragraphs: list[Paragraph]) -> list[Paragraph]:
        """Returns the paragraphs with their grids filled in."""
        return self._model.decode(paragraphs, self._model.read([one.passage for one in paragraphs]))

    def parse(self, record: JsonObject) -> Instance:
        return unlabelled_instance(from_json(completed(record, self.find_entities)))

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["paragraph"].metadata)
