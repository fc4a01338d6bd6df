"""Configs over several seeds, as in the paper's Tables 3 and 4."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from allennlp.models import Model

from cgli_allennlp.experiments.runs import Config, Run
from cgli_allennlp.experiments.scorecards import SCORECARDS, Scorecard
from cgli_allennlp.experiments.statistics import interval, paired_bootstrap
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.tasks import DEFAULT_TASK

_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")


class Result(NamedTuple):
    """How one config did on one split. Each list has an item for each seed."""

    scores: list[dict[str, float]]
    parts: list[list[Any]]


def compare(
    configs: Mapping[str, Config], seeds: Sequence[int], test: Path | None, folder: Path
) -> list[dict[str, Any]]:
    """One row for each config and split. The best run is the best on dev, in the test rows too."""
    task = scorecard_for(configs)
    dev, *others = (config.get("validation_data_path") for config in configs.values())
    if dev is None or any(path != dev for path in others):
        raise InputError("the configs cannot be compared. Give them all the same validation_data_path.")
    paths = {"dev": dev} | ({"test": str(test)} if test else {})
    splits = {split: task.read_gold(path) for split, path in paths.items()}

    results = {name: _run_seeds(task, one, seeds, splits, folder / name) for name, one in configs.items()}
    baseline, rows = next(iter(results.values())), []
    for split in splits:
        for name, result in results.items():
            best = int(np.argmax([scores[task.main_metric] for scores in result["dev"].scores]))
            row = {"config": name, "split": split, "seeds": list(seeds), "main_metric": task.main_metric}
            pair = np.array(baseline[split].parts), np.array(result[split].parts)
            p_value = None if result is baseline else paired_bootstrap(*pair, task.resampled)
            rows.append(row | _figures(task, result[split].scores, best) | {"p_value": p_value})
    return rows


def scorecard_for(configs: Mapping[str, Config]) -> Scorecard:
    """Returns the scorecard of the one task that all these configs are for."""
    predictors = {}
    for name, config in configs.items():
        if "type" not in config.get("model", {}):
            raise InputError(f'the config "{name}" has no model.type. Name a training config.')
        model, _ = Model.resolve_class_name(config["model"]["type"])
        predictors[name] = model.default_predictor or DEFAULT_TASK.predictor
        if predictors[name] not in SCORECARDS:
            raise InputError(
                f'the config "{name}" is for {predictors[name]}, and seeds are compared only for '
                f"{', '.join(SCORECARDS)}. For implicit references, use `cgli methods`."
            )
    if len(set(predictors.values())) > 1:
        listed = ", ".join(f'"{name}" is for {predictor}' for name, predictor in predictors.items())
        raise InputError(f"the configs cannot be compared: {listed}. Give one task's configs at a time.")
    return SCORECARDS[predictors.popitem()[1]]


def _run_seeds(
    task: Scorecard, config: Config, seeds: Sequence[int], splits: Mapping[str, list[Any]], folder: Path
) -> dict[str, Result]:
    results = {split: Result([], []) for split in splits}
    for seed in seeds:
        run = Run(folder / f"seed-{seed}", config | dict.fromkeys(_SEED_KEYS, seed))
        run.train()
        for split, gold in splits.items():
            predictions = run.predict(task, gold, run.archive.with_name(f"{split}.jsonl"))
            results[split].scores.append(task.scores(predictions, gold))
            results[split].parts.append(task.parts(predictions, gold))
    return results


def _figures(task: Scorecard, runs: list[dict[str, float]], best: int) -> dict[str, Any]:
    """Leaves out a metric for which the gold has no answers."""
    values = {name: [run[name] for run in runs] for name in task.metrics if name in runs[0]}
    return {
        name: {"mean": mean(each), "interval": interval(each), "best": each[best], "runs": each}
        for name, each in values.items()
    }
