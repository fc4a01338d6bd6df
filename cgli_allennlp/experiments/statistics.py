"""How far scores can be trusted: over seeds, and over paragraphs."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

RESAMPLES = 10_000


def interval(values: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval, by Student's t. One value has none."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def paired_bootstrap(first: np.ndarray, second: np.ndarray) -> float:
    """The two-sided p-value of the difference in mean document F1, resampling the paragraphs.

    Each array has shape (seeds, paragraphs, questions, 2), with precision and recall last.
    """
    count = first.shape[1]
    # Shape: (resamples, paragraphs)
    weights = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES) / count
    differences = _mean_f1(second, weights) - _mean_f1(first, weights)
    against = min((differences <= 0).sum(), (differences >= 0).sum())
    return float(min(1, 2 * (against + 1) / (RESAMPLES + 1)))


def _mean_f1(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # Shape of each: (resamples, seeds)
    precision, recall = np.einsum("rp,spk->krs", weights, scores.mean(2))
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-12)).mean(1)
