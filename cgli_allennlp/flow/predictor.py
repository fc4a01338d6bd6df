"""One set of instructions in, one flow graph out."""

from collections.abc import Sequence

import torch
from allennlp.data import Instance
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import with_sentences
from cgli_allennlp.flow.formats.json_text import FlowText
from cgli_allennlp.flow.types import Flow, Instructions
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.shapes import parse
from cgli_allennlp.plugin.input_field import InputField
from cgli_allennlp.plugin.predictor import RecordPredictor


@Predictor.register("flow")
class FlowPredictor(RecordPredictor):
    """Says what each action of a set of instructions takes, where its result is, and what is left unsaid."""

    kind = "procedure"

    def predict(self, sentences: list[str], supplies: list[str] | None = None, title: str = "") -> JsonObject:
        """Returns the JSON output for these `sentences`, the lines that list `supplies`, and a `title`."""
        return dict(self.predict_json({"sentences": sentences, "supplies": supplies, "title": title}))

    def graphs(self, texts: Sequence[Instructions]) -> list[Flow]:
        """Returns the graph of each of the `texts`."""
        with torch.no_grad():
            return list(self._model([Flow(None, text) for text in texts])["prediction"])

    def parse(self, record: JsonObject) -> Instance:
        text = parse(FlowText, with_sentences(record))
        return _instance(Flow(text.id, text.instructions()))

    def without_labels(self, instance: Instance) -> Instance:
        flow = instance["flow"].metadata
        return _instance(Flow(flow.id, flow.instructions))


def _instance(flow: Flow) -> Instance:
    return Instance({"flow": InputField(flow)})
