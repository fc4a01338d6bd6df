"""Scores and exports any system's ratings of CLAIRE's fillers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy

from cgli_allennlp.implicit.formats import gaps_in, read_gaps, submission
from cgli_allennlp.implicit.formats.claire import data_file
from cgli_allennlp.implicit.grader import gaps_or_faults
from cgli_allennlp.implicit.scoring import expected_gaps, label_of, spearman
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import is_json
from cgli_allennlp.io.records import id_key, index_by_id
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.tables import parse_rows
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.plugin.grader import Grader, Pair, Statistic, commonest, ratio
from cgli_allennlp.text.gaps import Candidate

# Stands as the pattern of a submission's gaps, whose fillers are known by their numbers.
_NUMBERED = "numbered"


class ClaireGrader(Grader):
    """Gives Spearman's correlation where there are scores, and accuracy where there are labels."""

    kind = "gap"
    scores_parts = True
    # A constant answer has no correlation.
    headline = ("accuracy",)
    main = "spearman"
    baseline = "gives every filler the gold's commonest label"

    def read_gold(self, path: Path) -> list[Gap]:
        file, faults = data_file(path), Faults()
        gold = read_gaps(path) if split_selection(path)[1] else _read(file, faults, is_gold=True)
        faults.check()
        return gold

    def checked_gold(self, items: list[Gap]) -> list[Gap]:
        for gap in items:
            if not gap.candidates or not all(map(_label, gap.candidates)):
                raise InputError(f"{gap.label} has no ratings. Keep CLAIRE's scores file beside its data.")
        return items

    def read_answers(self, path: Path, gold: Mapping[str, Gap], faults: Faults) -> list[Gap]:
        gaps = read_gaps(path) if split_selection(path)[1] else _read(path, faults)
        return [_in_gold_order(path, gap, gold.get(id_key(gap.id)), faults) for gap in gaps]

    def expected(self, answers: Sequence[Gap], gold: Sequence[Gap]) -> Sequence[Gap]:
        return gold if any(gap.pattern == _NUMBERED for gap in answers) else expected_gaps(answers, gold)

    def paired(self, predictions: Sequence[Gap], gold: Sequence[Gap]) -> list[Pair]:
        faults = Faults()
        rated = (pair for pair in zip(predictions, gold, strict=True) if pair[1].is_rated)
        pairs = [(_in_gold_order("the predictions", one, answer, faults), answer) for one, answer in rated]
        faults.check()
        return pairs

    def trivial_answers(self, gold: Sequence[Gap]) -> list[Gap]:
        label = commonest(_label(one) for gap in gold for one in gap.candidates)
        return [
            Gap(gap.id, None, tuple(Candidate(one.text, label=label) for one in gap.candidates))
            for gap in gold
        ]

    def own_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        fillers = [filler for pair in pairs for filler in _fillers(pair)]
        has_values = any(_value(one) is not None for one, _ in fillers)
        has_labels = any(_label(one) for one, _ in fillers)
        table, scores = np.concatenate(self.tallies(pairs)), {}
        if has_values and all(gold.plausibility is not None for _, gold in fillers):
            scores["spearman"] = spearman(table[:, 0].tolist(), table[:, 1].tolist())
        if has_labels or not has_values:
            scores["accuracy"] = round(float(table[:, 2].mean()), 4)
        if not scores:
            raise InputError("the gold has labels alone, and these scores are not from 1 to 5. Give labels.")
        return scores

    def tallies(self, pairs: Sequence[Pair]) -> list[np.ndarray]:
        """Returns a row for each filler: its rank in this file, its rating, and 1 if its label is right."""
        fillers = [filler for pair in pairs for filler in _fillers(pair)]
        ratings = np.array([gold.plausibility or 0 for _, gold in fillers])
        values = np.array([_value(one) for one, _ in fillers], float)
        # A filler with no answer goes to the end of the ranking that is further from its true place.
        worst = np.where(scipy.stats.rankdata(ratings) > (len(ratings) + 1) / 2, -np.inf, np.inf)
        # Ranks put two files on one scale, so that a test can swap their answers.
        ranks = scipy.stats.rankdata(np.where(np.isnan(values), worst, values))
        table = np.column_stack([ranks, ratings, [_label(one) == _label(gold) for one, gold in fillers]])
        return np.split(table, np.cumsum([len(gold.candidates) for _, gold in pairs])[:-1])

    def statistics(self, tallies: Sequence[np.ndarray]) -> dict[str, Statistic]:
        table, gaps = np.concatenate(tallies), np.repeat(range(len(tallies)), list(map(len, tallies)))
        counts = [{"right": rows[:, 2].sum(), "fillers": len(rows)} for rows in tallies]
        levels = [np.unique(table[:, column], return_inverse=True)[1] for column in (0, 1)]
        return {
            "spearman": partial(_weighted_spearman, levels, gaps),
            "accuracy": ratio(counts, "right", "fillers"),
        }


def export(path: Path, layout: str, suffix: str, data: Path | None) -> bytes:
    """Returns the predictions at `path` as a submission, with the `layout` "scores" or "labels".

    The fillers' numbers come from CLAIRE's `data` file. The output's `suffix` changes nothing.
    """
    if data is None:
        raise InputError("predictions do not number their fillers. Name CLAIRE's data file with --gold.")
    faults, gaps = Faults(), read_gaps(data)
    with located(data):
        gold = index_by_id(gaps, "gap", "data")
    answers = ClaireGrader().read_answers(path, gold, faults)
    faults.check()
    with located(path):
        for key, gap in index_by_id(answers, "gap", "predictions").items():
            if key not in gold:
                raise InputError(f"{gap.label} is not in {data}. Name the file that was predicted.")
        rows = submission.to_rows((gap, [_written(one, layout) for one in gap.candidates]) for gap in answers)
        return "".join(row + "\n" for row in rows).encode()


def _written(candidate: Candidate, layout: str) -> str | float:
    if layout == "labels" and (label := _label(candidate)):
        return label
    if layout == "scores" and candidate.plausibility is not None:
        return round(1 + 4 * candidate.plausibility, 10)
    raise InputError(f'the {layout} do not follow from these answers. Give each filler a "plausibility".')


def _read(path: Path, faults: Faults, is_gold: bool = False) -> list[Gap]:
    text = read_text(path)
    if not is_json(text) and submission.is_submission(rows := parse_rows(path, text)):
        return [replace(gap, pattern=_NUMBERED) for gap in submission.read(path, rows, faults)]
    return gaps_in(path, text) if is_gold else gaps_or_faults(path, text, faults)


def _in_gold_order(path: Path | str, gap: Gap, gold: Gap | None, faults: Faults) -> Gap:
    if gold is None:
        return gap
    keys = [one.text.strip() for one in gold.candidates]
    if gap.pattern == _NUMBERED:
        given = {one.text: one for one in gap.candidates}
        keys = keys if gold.pattern == _NUMBERED else [str(number + 1) for number in range(len(keys))]
        for key in sorted(given.keys() ^ set(keys)):
            cause = "is not in the gold. Remove its row" if key in given else "has no answer. Add its row"
            faults.add(f"{path}: {gap.id}_{key} {cause}.", gap.id)
    else:
        # Our own "score" is a log probability, which is not the rating.
        given = {
            one.text.strip(): Candidate(
                one.text, None, one.plausibility, one.label if one.plausibility is None else None
            )
            for one in gap.candidates
            if _label(one)
        }
        if lacking := ", ".join(f'"{key}"' for key in keys if key not in given):
            faults.add(
                f'{path}: {gap.label} has no plausibility for {lacking}. Give the fillers as "candidates".',
                gap.id,
            )
    return replace(gap, candidates=tuple(given.get(key, Candidate(key)) for key in keys))


def _fillers(pair: Pair) -> list[tuple[Candidate, Candidate]]:
    answer, gold = pair
    given = answer.candidates if answer else [Candidate(one.text) for one in gold.candidates]
    return list(zip(given, gold.candidates, strict=True))


def _value(candidate: Candidate) -> float | None:
    return candidate.plausibility if candidate.score is None else candidate.score


def _label(candidate: Candidate) -> str | None:
    return candidate.label or (None if candidate.plausibility is None else label_of(candidate.plausibility))


def _weighted_spearman(levels: list[np.ndarray], gaps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equals Spearman's correlation with each gap's fillers repeated as often as its weight says."""
    # Shape: (resamples, fillers)
    repeats = weights[:, gaps]
    first, second = (_centred_ranks(level, repeats) for level in levels)
    spread = np.sqrt((repeats * first**2).sum(1) * (repeats * second**2).sum(1))
    return np.asarray((repeats * first * second).sum(1) / np.maximum(spread, 1e-12))


def _centred_ranks(level: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    # Shape: (resamples, distinct values)
    ties = repeats @ scipy.sparse.csr_array((np.ones(len(level)), (np.arange(len(level)), level)))
    return np.asarray((ties.cumsum(1) - ties / 2 - ties.sum(1, keepdims=True) / 2)[:, level])
