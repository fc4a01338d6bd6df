"""How far scores can be trusted: over seeds, and over parts of the data."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats

RESAMPLES = 10_000


def interval(values: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval, by Student's t. One value has none."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def mean_f1(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Averages document F1 over seeds. `scores` has shape (seeds, paragraphs, questions, 2): P, then R."""
    # Shape of each: (resamples, seeds)
    precision, recall = np.einsum("rp,spk->krs", weights, scores.mean(2))
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-12)).mean(1)


def mean_ratio(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Averages a ratio over seeds. `counts` has shape (seeds, parts, 2): numerator, then denominator."""
    # Shape of each: (resamples, seeds)
    right, total = np.einsum("rp,spk->krs", weights, counts)
    return np.asarray(right / np.maximum(total, 1e-12)).mean(1)


def paired_bootstrap(
    first: np.ndarray, second: np.ndarray, metric: Callable[[np.ndarray, np.ndarray], np.ndarray] = mean_f1
) -> float:
    """Returns the two-sided p-value of the difference in a metric, resampling the parts of the data.

    Each array has shape (seeds, parts, ...). `metric` takes one, and each resample's weights for the parts.
    """
    count = first.shape[1]
    # Shape: (resamples, parts)
    weights = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES) / count
    differences = metric(second, weights) - metric(first, weights)
    against = min((differences <= 0).sum(), (differences >= 0).sum())
    return float(min(1, 2 * (against + 1) / (RESAMPLES + 1)))
