"""Recall at k (Anthonio and Roth 2021), and CLAIRE's correlation and accuracy."""

import logging
from collections.abc import Sequence
from statistics import mean

from cgli_allennlp.implicit.formats.claire import LABELS
from cgli_allennlp.implicit.types import Gap, words_of
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import paired_by_id
from cgli_allennlp.text.gaps import Candidate

logger = logging.getLogger(__name__)

# A prediction and its gold.
Pair = tuple[Gap, Gap]

RANKS = (1, 10, 100)
# CLAIRE calls a mean rating of 2.5 or less implausible, and one of 4 or more plausible.
_IMPLAUSIBLE, _PLAUSIBLE = (2.5 - 1) / 4, (4 - 1) / 4


def pair_up(predictions: Sequence[Gap], gold: Sequence[Gap]) -> list[Pair]:
    return paired_by_id(predictions, expected_gaps(predictions, gold), "gap")


def expected_gaps(predictions: Sequence[Gap], gold: Sequence[Gap]) -> Sequence[Gap]:
    """Returns the `gold` gaps of CLAIRE's patterns that the `predictions` have, which may keep to some."""
    predicted = {str(gap.id) for gap in predictions}
    patterns = {gap.pattern for gap in gold if str(gap.id) in predicted}
    chosen = [gap for gap in gold if gap.pattern in patterns] or gold
    if len(chosen) < len(gold):
        names = ", ".join(sorted(map(str, patterns)))
        logger.warning("The predictions have only %s, so %d of %d gaps count.", names, len(chosen), len(gold))
    return chosen


def recall_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    ranks = [reference_rank(*pair) for pair in pairs]
    return {f"recall_at_{k}": round(float(mean(0 < rank <= k for rank in ranks)), 4) for k in RANKS}


def reference_rank(predicted: Gap, gold: Gap) -> int:
    """From 1, or 0 if the reference is not among the candidates."""
    if gold.reference is None:
        raise InputError(f'{gold.label} of the gold has no "reference". For rated fillers, score "claire".')
    candidates = [words_of(candidate.text) for candidate in predicted.candidates]
    return candidates.index(words_of(gold.reference)) + 1 if words_of(gold.reference) in candidates else 0


def claire_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    rated = [one for pair in pairs for one in rated_candidates(*pair)]
    correlation = spearman([value for value, _ in rated], [gold.plausibility or 0 for _, gold in rated])
    accuracy = mean(
        label_of(value) == (gold.label or label_of(gold.plausibility or 0)) for value, gold in rated
    )
    return {"spearman": correlation, "accuracy": round(float(accuracy), 4)}


def spearman(values: Sequence[float], ratings: Sequence[float]) -> float:
    """Returns the rank correlation of `values` with `ratings`, which is 0 if either is constant."""
    from scipy.stats import spearmanr

    return (
        round(float(spearmanr(values, ratings).statistic), 4)
        if len(set(values)) > 1 < len(set(ratings))
        else 0.0
    )


def rated_candidates(predicted: Gap, gold: Gap) -> list[tuple[float, Candidate]]:
    if not gold.is_rated:
        raise InputError(
            f"{gold.label} of the gold has no ratings. Keep CLAIRE's scores file beside its data."
        )
    values = {
        one.text.strip(): one.plausibility for one in predicted.candidates if one.plausibility is not None
    }
    for candidate in gold.candidates:
        if candidate.text.strip() not in values:
            raise InputError(
                f'{gold.label} has no plausibility for "{candidate.text}". Give the fillers as "candidates".'
            )
    return [(values[candidate.text.strip()], candidate) for candidate in gold.candidates]


def label_of(plausibility: float) -> str:
    return LABELS[(plausibility > _IMPLAUSIBLE) + (plausibility >= _PLAUSIBLE)]
