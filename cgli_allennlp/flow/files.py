"""What the commands do with the flow task's files."""

from pathlib import Path

from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.scoring import score_flows
from cgli_allennlp.io.errors import located


def score(predictions: Path, gold: Path) -> dict[str, float]:
    predicted, answers = read_flows(predictions), read_flows(gold)
    with located(f"{predictions} against {gold}"):
        return score_flows(predicted, answers)
