"""A sentence with a gap in, and its references out. Or a text in, and its gaps out."""

from collections.abc import Sequence
from functools import cached_property

from allennlp.data import Instance
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import with_sentences
from cgli_allennlp.implicit.formats.json_records import found_gap_json, from_json
from cgli_allennlp.implicit.gap_finding import GapFinder
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.reader import unlabelled_instance
from cgli_allennlp.implicit.types import MARKER, FoundGap
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.io.records import FORMAT_VERSION, label_for, optional_string
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.syntax import Parsed, parse


@Predictor.register("implicit_references")
class ImplicitReferencePredictor(RecordPredictor):
    kind = "gap"
    _model: ImplicitReferenceModel

    def find_gaps(self, parses: Sequence[Parsed], title: str = "", top_k: int = 10) -> list[FoundGap]:
        """Finds what unmarked sentences leave unsaid, with the best `top_k` references for each gap."""
        return self._finder.find(parses, title, top_k)

    def predict_json(self, inputs: JsonObject) -> JsonObject:
        if "sentence" in inputs or not inputs.keys() & {"text", "sentences"}:
            return dict(super().predict_json(inputs))
        with located(label_for("text", inputs.get("id"))):
            inputs = with_sentences(inputs)
            settings, sentences = from_json(inputs), string_list(inputs, "sentences")
            check_text(sentences, ())
            if any(MARKER in sentence for sentence in sentences):
                raise InputError(
                    'this text has a marked gap. Give its sentence as "sentence", after its "context".'
                )
            gaps = self.find_gaps(
                list(map(parse, sentences)), optional_string(inputs, "title"), settings.top_k
            )
        return {
            "format_version": FORMAT_VERSION,
            "id": settings.id,
            "sentences": list(sentences),
            "implicit_references": list(map(found_gap_json, gaps)),
        }

    def predict_batch_json(self, inputs: list[JsonObject]) -> list[JsonObject]:
        # Gaps share no work, and marked and unmarked inputs may be mixed.
        return list(map(self.predict_json, inputs))

    def parse(self, record: JsonObject) -> Instance:
        gap = from_json(record)
        if gap.cloze is None:
            raise InputError(f'"sentence" is missing. Add it, with {MARKER} where the gap is.')
        return unlabelled_instance(gap)

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["gap"].metadata)

    @cached_property
    def _finder(self) -> GapFinder:
        return GapFinder(self._model)
