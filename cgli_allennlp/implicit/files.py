"""What the commands do with files of gaps."""

from pathlib import Path

from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.scoring import claire_scores, pair_up, recall_scores
from cgli_allennlp.io.errors import located


def score(predictions: Path, gold: Path) -> dict[str, float]:
    predicted, answers = read_gaps(predictions), read_gaps(gold)
    with located(f"{predictions} against {gold}"):
        return recall_scores(pair_up(predicted, answers))


def score_claire(predictions: Path, gold: Path) -> dict[str, float]:
    predicted, answers = read_gaps(predictions), read_gaps(gold)
    with located(f"{predictions} against {gold}"):
        return claire_scores(pair_up(predicted, answers))
