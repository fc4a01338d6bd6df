"""One JSON object in, one grid out."""

import torch
from allennlp.data import Instance
from allennlp.data.fields import MetadataField
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import completed
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.plugin.interpretation import InterpretablePredictor
from cgli_allennlp.propara.formats.json_records import from_json
from cgli_allennlp.propara.model import Cgli
from cgli_allennlp.propara.reader import ProParaReader, unlabelled_instance
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.text.passage import Passage


@Predictor.register("propara")
class ProParaPredictor(InterpretablePredictor):
    """Says whether each entity of a paragraph exists, and where it is, after each sentence."""

    kind = "paragraph"
    _model: Cgli

    def predict(
        self, sentences: list[str], entities: list[str] | None = None, prompt: str = ""
    ) -> JsonObject:
        """Returns the JSON output for these `sentences` and their `prompt`.

        If `entities` is None, the predictor finds them.
        """
        return dict(self.predict_json({"sentences": sentences, "entities": entities, "prompt": prompt}))

    @torch.no_grad()
    def track(self, paragraphs: list[Paragraph]) -> list[Paragraph]:
        """Returns the paragraphs with their grids filled in."""
        return self._model.decode(paragraphs, self._model.read([one.passage for one in paragraphs]))

    def parse(self, record: JsonObject) -> Instance:
        return unlabelled_instance(from_json(completed(record, self.find_entities)))

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["paragraph"].metadata)

    def predictions_to_labeled_instances(self, instance: Instance, outputs: JsonObject) -> list[Instance]:
        """Splits `instance` into one for each entity, whose loss is that of its row in `outputs`."""
        paragraph = from_json(outputs["prediction"])
        fields = ProParaReader().text_to_instance(paragraph).fields
        return [
            Instance(fields | {"focus": MetadataField(index)}) for index in range(len(paragraph.entities))
        ]

    def passages(self, instance: Instance) -> list[Passage]:
        return [instance["paragraph"].metadata.passage]

    def answer(self, instance: Instance) -> JsonObject:
        entity = instance["paragraph"].metadata.entities[instance["focus"].metadata]
        return {"entity": entity.name, "states": list(entity.states)}
