"""What the tasks' predictors share: one JSON object in, and one out."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from more_itertools import chunked

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, is_json, object_lines, parse_line, parse_object
from cgli_allennlp.io.records import failure_record, label_for
from cgli_allennlp.io.text_files import Line, scan_lines
from cgli_allennlp.modules.entity_finder import EntityFinder
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.batches import outputs_or_failures
from cgli_allennlp.plugin.input_field import InputField

_QUOTED_CHARACTERS = 60


class RecordPredictor(Predictor):
    """Predicts one JSON object from another. `allennlp predict --predictor-args` gives its keys."""

    # What messages call an input.
    kind: str
    # What finds the entities of an input that has none, unless the predictor is given another.
    default_entity_finder = "participants"

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        int8: bool | None = None,
        entity_finder: EntityFinder | str | JsonObject | None = None,
    ) -> None:
        """Wraps a trained model.

        # Parameters

        model : The model.
        dataset_reader : The reader from the model's archive.
        frozen : If true, the model is put in evaluation mode.
        int8 : Turns the transformer's `int8` on or off. By default the archive says which.
        entity_finder : Finds the entities of an input that lists none. It may be a name, or `type` and keys.
        """
        super().__init__(model, dataset_reader, frozen)
        self.find_entities = EntityFinder.of(entity_finder or self.default_entity_finder)
        for module in model.modules():
            if int8 is not None and isinstance(module, Transformer):
                module.uses_int8 = int8

    def parse(self, record: JsonObject) -> Instance:
        """Turns `record`, which is one JSON input, into an instance with no labels."""
        raise NotImplementedError

    def without_labels(self, instance: Instance) -> Instance:
        """Returns `instance` with only what the model may see when it predicts."""
        return instance

    def predict_file(self, path: Path, batch_size: int = 1) -> Iterator[tuple[str, JsonObject]]:
        """Yields the text and the output of each input in the JSON Lines file `path`.

        It predicts `batch_size` inputs at a time. A bad input's output is its id and an "error".
        """

        def predict(lines: list[Line]) -> list[JsonObject]:
            records = list(map(parse_line, lines))
            return self.predict_batch_json(records) if len(lines) > 1 else [self.predict_json(records[0])]

        def failure(line: Line, error: InputError) -> JsonObject:
            record: JsonObject = {}
            with suppress(InputError):
                record = parse_line(line)
            return failure_record(_given_id(record), f"{path}, line {line.number}: {error}")

        if _is_table(path):
            raise InputError(f"{path}: this is a table, not JSON Lines. Add --use-dataset-reader to read it.")
        is_empty = True
        for batch in chunked(object_lines(path, scan_lines(path)), batch_size):
            is_empty = False
            yield from zip(
                (line.text for line in batch), outputs_or_failures(batch, predict, failure), strict=True
            )
        if is_empty:
            raise InputError(f"{path}: the file is empty. Add an input, or check the path.")

    def predict_read(
        self, instances: Iterable[Instance], path: Path, batch_size: int = 1
    ) -> Iterator[tuple[str, JsonObject]]:
        """Does the same for `instances` that a reader has read from `path`, `batch_size` at a time."""

        def predict(batch: list[Instance]) -> list[JsonObject]:
            return self.predict_batch_instance(batch) if len(batch) > 1 else [self.predict_instance(batch[0])]

        def failure(instance: Instance, error: InputError) -> JsonObject:
            inputs = (field.metadata for field in instance.fields.values() if isinstance(field, InputField))
            return failure_record(next((one.id for one in inputs), None), f"{path}: {error}")

        for batch in chunked(instances, batch_size):
            yield from zip(map(str, batch), outputs_or_failures(batch, predict, failure), strict=True)

    def load_line(self, line: str) -> JsonObject:
        # The toolkit gives no line number, so quote the line.
        with located(f"the line that starts {line.strip()[:_QUOTED_CHARACTERS]!r}"):
            return parse_object(line)

    def predict_instance(self, instance: Instance) -> JsonObject:
        """Returns the JSON output for one `instance`."""
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonObject]:
        """Returns the JSON output for each of the `instances`."""
        # Without their labels, labelled and unlabelled inputs can share a batch.
        unlabelled = list(map(self.without_labels, instances))
        return [output["prediction"] for output in self._model.forward_on_instances(unlabelled)]

    def _json_to_instance(self, json_dict: JsonObject) -> Instance:
        with located(label_for(self.kind, _given_id(json_dict))):
            return self.parse(json_dict)


def _is_table(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in (".csv", ".tsv") and path.is_file():
        return not is_json(next((line.text for line in scan_lines(path) if line.text.strip()), "{"))
    return suffix == ".xlsx"


def _given_id(record: JsonObject) -> object:
    return record.get("id", record.get("para_id"))
