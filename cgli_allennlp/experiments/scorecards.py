"""What a comparison of runs needs to know of each task."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from allennlp.data import Instance

from cgli_allennlp.experiments.statistics import mean_f1, mean_ratio
from cgli_allennlp.flow import scoring as flow_scoring
from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.reader import FlowReader
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.io.errors import located
from cgli_allennlp.propara import reader as propara_reader
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring.document import paragraph_scores, score_documents
from cgli_allennlp.propara.scoring.pairing import pair_up
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.trip import reader as trip_reader
from cgli_allennlp.trip import scoring as trip_scoring
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.types import Example


class Scorecard:
    """Reads, predicts and scores one task's items: its paragraphs, pairs of stories or procedures."""

    # The columns of the table, and the one that chooses the best run and is tested for significance.
    metrics: tuple[str, ...]
    main_metric: str

    def read_gold(self, path: Any) -> list[Any]:
        """Reads a config's data path, and refuses one that could not be scored after training."""
        raise NotImplementedError

    def read_predictions(self, path: str) -> list[Any]:
        raise NotImplementedError

    def instance(self, item: Any) -> Instance:
        raise NotImplementedError

    def text(self, item: Any) -> object:
        """Returns what a model sees of an item, which is the same in its prediction."""
        raise NotImplementedError

    def scores(self, predictions: Sequence[Any], gold: Sequence[Any]) -> dict[str, float]:
        raise NotImplementedError

    def parts(self, predictions: Sequence[Any], gold: Sequence[Any]) -> list[Any]:
        """Returns what each independent part of the data adds to the main metric, for resampling."""
        raise NotImplementedError

    def resampled(self, parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Returns the main metric of each resample. By default a part is a numerator and a denominator."""
        return mean_ratio(parts, weights)


class ProParaScorecard(Scorecard):
    metrics, main_metric = ("precision", "recall", "f1"), "f1"

    def read_gold(self, path: Any) -> list[Paragraph]:
        gold = read_paragraphs(str(path), need_text=True)
        by_id(gold, f"data in {path}")
        return gold

    def read_predictions(self, path: str) -> list[Paragraph]:
        return read_paragraphs(path)

    def instance(self, item: Paragraph) -> Instance:
        return propara_reader.unlabelled_instance(item)

    def text(self, item: Paragraph) -> object:
        return item.id, item.passage

    def scores(self, predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> dict[str, float]:
        return score_documents(predictions, gold)

    def parts(self, predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> list[Any]:
        return [paragraph_scores(one.entities, answer.entities) for one, answer in pair_up(predictions, gold)]

    def resampled(self, parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return mean_f1(parts, weights)


class TripScorecard(Scorecard):
    metrics = ("accuracy", "consistency", "verifiability", "precondition_f1", "effect_f1")
    main_metric = "verifiability"

    def read_gold(self, path: Any) -> list[Example]:
        gold = trip_reader.TripReader().examples(path)
        with located(f"{path} against itself"):
            trip_scoring.pair_up(gold, gold)
        return gold

    def read_predictions(self, path: str) -> list[Example]:
        return read_examples(path)

    def instance(self, item: Example) -> Instance:
        return trip_reader.unlabelled_instance(item)

    def text(self, item: Example) -> object:
        return item.id, [story.passage for story in item.stories]

    def scores(self, predictions: Sequence[Example], gold: Sequence[Example]) -> dict[str, float]:
        return trip_scoring.official_scores(trip_scoring.pair_up(predictions, gold))

    def parts(self, predictions: Sequence[Example], gold: Sequence[Example]) -> list[Any]:
        # Pairs that share a plausible story are not independent, so they are drawn together.
        families = defaultdict(list)
        for one, answer in trip_scoring.pair_up(predictions, gold):
            families[answer.base_story].append(
                trip_scoring.tier(one, answer) == trip_scoring.Tier.VERIFIABILITY
            )
        return [(sum(verified), len(verified)) for verified in families.values()]


class FlowScorecard(Scorecard):
    # The first two need a list of supplies, which not every procedure has.
    metrics, main_metric = ("steps_exact", "place_accuracy", "gap_f1", "filler_accuracy"), "gap_f1"

    def read_gold(self, path: Any) -> list[Flow]:
        gold = [instance["flow"].metadata for instance in FlowReader().read(path)]
        with located(str(path)):
            for flow in gold:
                flow_scoring.answer_key(flow)
        return gold

    def read_predictions(self, path: str) -> list[Flow]:
        return read_flows(path)

    def instance(self, item: Flow) -> Instance:
        return FlowReader().text_to_instance(item)

    def text(self, item: Flow) -> object:
        text = item.instructions
        return item.id, text.title, text.supplies, text.sentences

    def scores(self, predictions: Sequence[Flow], gold: Sequence[Flow]) -> dict[str, float]:
        # Predictions are in the gold's order, and two of a config's files may use the same id.
        return {self.main_metric: 0.0} | flow_scoring.score_pairs(zip(predictions, gold, strict=True))

    def parts(self, predictions: Sequence[Flow], gold: Sequence[Flow]) -> list[Any]:
        tallies = map(flow_scoring.tally, predictions, gold)
        return [(2 * counts["right gaps"], counts["gaps"] + counts["predicted gaps"]) for counts in tallies]


# By the name of the task's predictor.
SCORECARDS = {"propara": ProParaScorecard(), "trip": TripScorecard(), "flow": FlowScorecard()}
