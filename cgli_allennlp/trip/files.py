"""What the commands do with TRIP's files."""

from pathlib import Path

from cgli_allennlp.io.errors import located
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.scoring import official_scores, pair_up, single_story_scores


def score(predictions: Path, gold: Path, single_story: bool = False) -> dict[str, float]:
    predicted = read_examples(predictions)
    answers = read_examples(gold, predicted[0].attributes)
    with located(f"{predictions} against {gold}"):
        pairs = pair_up(predicted, answers)
        return official_scores(pairs) | (single_story_scores(pairs) if single_story else {})
