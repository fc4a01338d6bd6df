"""How far scores can be trusted: their intervals, and the one test of a difference between two systems."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import numpy as np
from scipy import stats

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.grader import Grader, Pair, Statistic, own_part

# Takes the numbers of the families that are drawn for each of two systems. Returns the first one's lead.
Lead = Callable[..., np.ndarray]

_RESAMPLES = 10_000
_BATCH = 250


def mean_interval(values: Sequence[float]) -> float | None:
    """Returns half the width of the mean's 95% interval, by Student's t. One value has none."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def intervals(grader: Grader, pairs: Sequence[Pair], scores: Mapping[str, float]) -> dict[str, float]:
    """Returns the 95% percentile interval of each of the `pairs`' `scores`, as NAME_low and NAME_high."""
    families, figures = _families(grader, pairs), dict[str, float]()
    _check_enough(grader, families)
    for name, statistic in grader.statistics(grader.tallies(pairs)).items():
        if name in scores:
            figures |= _interval(name, partial(_score, statistic, families), np.unique(families))
    return figures


def comparison(
    grader: Grader, pairs: Sequence[Pair], others: Sequence[Pair], scores: Mapping[str, float]
) -> dict[str, float]:
    """Compares `pairs` and their `scores` with the `others`: another file's answers to the same items.

    Returns the other file's scores, and the first's lead with a paired bootstrap interval and a p-value.
    """
    families, leads = _families(grader, pairs), _leads(grader, pairs, others)
    _check_enough(grader, families)
    figures: dict[str, float] = {}
    for name, other in own_part(grader.scores(others)).items():
        if name in scores:
            figures |= {f"{name}_other": other, f"{name}_difference": round(scores[name] - other, 4)}
        if name in scores and name in leads:
            figures |= _interval(f"{name}_difference", leads[name], *_two_systems(families))
            figures[f"{name}_p"] = _permutation_test([leads[name]], families)
    if not figures:
        raise InputError("the two files have no score in common. Compare answers of the same kind.")
    return figures


def p_value(
    grader: Grader, runs: Sequence[Sequence[Pair]], others: Sequence[Sequence[Pair]], names: Sequence[str]
) -> float:
    """Tests the mean of the named scores over one system's `runs` against that over as many `others`."""
    leads = [_leads(grader, *both) for both in zip(runs, others, strict=True)]
    return _permutation_test([each[name] for each in leads for name in names], _families(grader, runs[0]))


def _permutation_test(leads: Sequence[Lead], families: np.ndarray) -> float:
    """Returns the two-sided p-value of the `leads`' sum, by swapping the two systems' answers to a family."""
    # SciPy refuses a single family, whose only swap mirrors the lead.
    if not families.any():
        return 1.0

    def total(first: np.ndarray, second: np.ndarray, axis: int = -1) -> np.ndarray:
        return np.round(np.sum([lead(first, second, axis) for lead in leads], 0), 10)

    test = stats.permutation_test(
        _two_systems(families),
        total,
        permutation_type="samples",
        vectorized=True,
        n_resamples=_RESAMPLES,
        batch=_BATCH,
        rng=0,
    )
    return round(float(test.pvalue), 4)


def _families(grader: Grader, pairs: Sequence[Pair]) -> np.ndarray:
    """Numbers the items so that those which must be drawn together have the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(grader.family(gold), len(numbers)) for _, gold in pairs])


def _check_enough(grader: Grader, families: np.ndarray) -> None:
    if not families.any():
        raise InputError(f"an interval or a test needs two independent {grader.kind}s at least. Score more.")


def _two_systems(families: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the second system's answers to the families after the first's."""
    first = np.unique(families)
    return first, first + len(first)


def _leads(grader: Grader, pairs: Sequence[Pair], others: Sequence[Pair]) -> dict[str, Lead]:
    families = _families(grader, pairs)
    both = np.concatenate([families, families + families.max() + 1])
    statistics = grader.statistics([*grader.tallies(pairs), *grader.tallies(others)])
    return {name: partial(_lead, statistic, both) for name, statistic in statistics.items()}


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
        n_resamples=_RESAMPLES,
        batch=_BATCH,
        rng=0,
    ).confidence_interval
    return {f"{name}_low": round(float(low), 4), f"{name}_high": round(float(high), 4)}
