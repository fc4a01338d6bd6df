"""Bootstrap intervals for one file's scores, and a paired test between two files."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import numpy as np
from scipy import stats

from cgli_allennlp.experiments.statistics import RESAMPLES
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.grader import Grader, Pair, Statistic

_BATCH = 250


def intervals(grader: Grader, pairs: Sequence[Pair], scores: Mapping[str, float]) -> dict[str, float]:
    """Returns the 95% percentile interval of each of the `pairs`' `scores`, as NAME_low and NAME_high."""
    families, figures = _families(grader, pairs), dict[str, float]()
    for name, statistic in grader.statistics(grader.tallies(pairs)).items():
        if name in scores:
            figures |= _interval(name, partial(_score, statistic, families), np.unique(families))
    return figures


def comparison(
    grader: Grader, pairs: Sequence[Pair], others: Sequence[Pair], scores: Mapping[str, float]
) -> dict[str, float]:
    """Compares `pairs` and their `scores` with the `others`: another file's answers to the same items.

    Returns the other file's scores, the first's lead over it with a paired bootstrap interval, and the
    two-sided p-value of a permutation test that swaps the two files' answers.
    """
    families = _families(grader, pairs)
    first = np.unique(families)
    second, both = first + len(first), np.concatenate([families, families + len(first)])
    statistics = grader.statistics([*grader.tallies(pairs), *grader.tallies(others)])
    figures: dict[str, float] = {}
    for name, other in grader.scores(others).items():
        if name in scores:
            figures |= {f"{name}_other": other, f"{name}_difference": round(scores[name] - other, 4)}
        if name in scores and name in statistics:
            lead = partial(_lead, statistics[name], both)
            figures |= _interval(f"{name}_difference", lead, first, second)
            test = stats.permutation_test(
                (first, second),
                lead,
                permutation_type="samples",
                vectorized=True,
                n_resamples=RESAMPLES,
                batch=_BATCH,
                rng=0,
            )
            figures[f"{name}_p"] = round(float(test.pvalue), 4)
    if not figures:
        raise InputError("the two files have no score in common. Compare answers of the same kind.")
    return figures


def _families(grader: Grader, pairs: Sequence[Pair]) -> np.ndarray:
    """Numbers the items so that those which must be drawn together have the same number."""
    numbers: dict[Hashable, int] = {}
    families = np.array([numbers.setdefault(grader.family(gold), len(numbers)) for _, gold in pairs])
    if len(numbers) < 2:
        raise InputError(f"an interval or a test needs two independent {grader.kind}s at least. Score more.")
    return families


def _score(statistic: Statistic, families: np.ndarray, drawn: np.ndarray, axis: int = -1) -> np.ndarray:
    # Shape: (resamples, families drawn)
    rows, count = drawn.reshape(-1, drawn.shape[axis]).astype(int), families.max() + 1
    offsets = count * np.arange(len(rows))[:, None]
    weights = np.bincount((rows + offsets).ravel(), minlength=count * len(rows)).reshape(-1, count)
    return statistic(weights[:, families].astype(float)).reshape(drawn.shape[:-1])


def _lead(
    statistic: Statistic, families: np.ndarray, first: np.ndarray, second: np.ndarray, axis: int = -1
) -> np.ndarray:
    # Rounding keeps equal scores equal, whatever the order in which they were summed.
    return np.round(_score(statistic, families, first, axis) - _score(statistic, families, second, axis), 10)


def _interval(name: str, statistic: Callable[..., np.ndarray], *samples: np.ndarray) -> dict[str, float]:
    low, high = stats.bootstrap(
        samples,
        statistic,
        paired=True,
        vectorized=True,
        method="percentile",
        n_resamples=RESAMPLES,
        batch=_BATCH,
        rng=0,
    ).confidence_interval
    return {f"{name}_low": round(float(low), 4), f"{name}_high": round(float(high), 4)}
