"""A sentence with a gap in, and its references out. Or a text in, and its gaps out."""

from dataclasses import replace
from functools import cached_property
from itertools import compress

from allennlp.data import Instance
from allennlp.predictors import Predictor

from cgli_allennlp.documents.completion import with_sentences
from cgli_allennlp.implicit.formats.json_records import FoundGaps, UnmarkedInput, from_json
from cgli_allennlp.implicit.gap_finding import GapFinder, Text
from cgli_allennlp.implicit.model import ImplicitReferenceModel
from cgli_allennlp.implicit.reader import unlabelled_instance
from cgli_allennlp.implicit.types import MARKER
from cgli_allennlp.io import shapes
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import label_for
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.syntax import parse


@Predictor.register("implicit_references")
class ImplicitReferencePredictor(RecordPredictor):
    """Proposes the words that fill a marked gap, or finds and fills the gaps of unmarked text."""

    kind = "gap"
    _model: ImplicitReferenceModel

    def predict_json(self, inputs: JsonObject) -> JsonObject:
        """Returns the output for `inputs`, which is one JSON object with a gap or an unmarked text."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonObject]) -> list[JsonObject]:
        """Returns the output for each of the `inputs`, which may mix gaps and unmarked texts."""
        is_marked = ["sentence" in one or not one.keys() & {"text", "sentences"} for one in inputs]
        gaps = list(compress(inputs, is_marked))
        resolved = iter(super().predict_batch_json(gaps) if gaps else ())
        found = iter(
            self._predict_texts([one for one, mark in zip(inputs, is_marked, strict=True) if not mark])
        )
        return [next(resolved if mark else found) for mark in is_marked]

    def parse(self, record: JsonObject) -> Instance:
        gap = from_json(record)
        if gap.cloze is None:
            raise InputError(f'"sentence" is missing. Add it, with {MARKER} where the gap is.')
        return unlabelled_instance(gap)

    def without_labels(self, instance: Instance) -> Instance:
        return unlabelled_instance(instance["gap"].metadata)

    @cached_property
    def finder(self) -> GapFinder:
        """Returns what finds the gaps of many texts at once."""
        return GapFinder(self._model)

    def _predict_texts(self, records: list[JsonObject]) -> list[JsonObject]:
        if not records:
            return []
        settings, texts = zip(*map(_unmarked_text, records), strict=True)
        with located(", ".join(label_for("text", record.get("id")) for record in records)):
            found = self.finder.find(texts, max(one.top_k for one in settings))
        outputs = []
        for one, gaps in zip(settings, found, strict=True):
            kept = tuple(replace(gap, candidates=gap.candidates[: one.top_k]) for gap in gaps)
            outputs.append(FoundGaps(id=one.id, sentences=one.sentences or (), implicit_references=kept))
        return list(map(shapes.dump, outputs))


def _unmarked_text(record: JsonObject) -> tuple[UnmarkedInput, Text]:
    with located(label_for("text", record.get("id"))):
        given = shapes.parse(UnmarkedInput, with_sentences(record))
        check_text(sentences := given.sentences or (), ())
        if any(MARKER in sentence for sentence in sentences):
            raise InputError(
                'this text has a marked gap. Give its sentence as "sentence", after its "context".'
            )
        return given, Text(list(map(parse, sentences)), given.title)
