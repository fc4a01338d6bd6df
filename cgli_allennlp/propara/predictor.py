"""One JSON object in, one grid out."""

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from cgli_allennlp.io.errors import located
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.modules.quantization import quantize
from cgli_allennlp.propara.formats.json_records import from_json, record_id
from cgli_allennlp.propara.reader import unlabelled_instance
from cgli_allennlp.propara.types import paragraph_label

_QUOTED_CHARACTERS = 60


@Predictor.register("propara")
class ProParaPredictor(Predictor):
    def __init__(
        self, model: Model, dataset_reader: DatasetReader, frozen: bool = True, int8: bool = False
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        if int8:
            quantize(model)

    def predict(self, sentences: list[str], entities: list[str], prompt: str = "") -> JsonObject:
        return dict(self.predict_json({"sentences": sentences, "entities": entities, "prompt": prompt}))

    def load_line(self, line: str) -> JsonObject:
        # The toolkit gives no line number, so quote the line.
        with located(f"the line that starts {line.strip()[:_QUOTED_CHARACTERS]!r}"):
            return parse_object(line)

    def predict_instance(self, instance: Instance) -> JsonObject:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonObject]:
        # Without their labels, labelled and unlabelled paragraphs can share a batch.
        unlabelled = [unlabelled_instance(instance["paragraph"].metadata) for instance in instances]
        return [output["prediction"] for output in self._model.forward_on_instances(unlabelled)]

    def _json_to_instance(self, json_dict: JsonObject) -> Instance:
        with located(paragraph_label(record_id(json_dict))):
            return unlabelled_instance(from_json(json_dict))
