"""Configs over several seeds, as in the paper's Tables 3 and 4."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from cgli_allennlp.experiments.config_data import read_gold, validation_reader
from cgli_allennlp.experiments.runs import Config, Run, task_name, validation_metrics
from cgli_allennlp.experiments.uncertainty import mean_interval, p_value
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.grader import BASELINE, GOLD, Grader, Pair, own_part
from cgli_allennlp.tasks import TASKS, Task

_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")


class Result(NamedTuple):
    """Holds one config's answers to each split, from each seed, and which seed validated best."""

    answers: dict[str, list[list[Pair]]]
    best: int


def compare(
    configs: Mapping[str, Config], seeds: Sequence[int], test: Path | None, folder: Path
) -> list[dict[str, Any]]:
    """One row for each config and split. The best run is the best on dev, in the test rows too."""
    if (name := task_name(configs)) == "implicit":
        raise InputError("seeds are not compared for implicit references. For those, use `cgli methods`.")
    task, scorer = TASKS[name], TASKS[name].scorers[name]()
    splits = _splits(task, scorer, list(configs.values()), test)
    results = {
        name: _run_seeds(task, scorer, config, seeds, splits, folder / name)
        for name, config in configs.items()
    }
    first, rows = next(iter(configs)), []
    for split in splits:
        against = results[first].answers[split]
        tested = tested_scores(scorer, configs[first], against[0])
        for name, result in results.items():
            runs = result.answers[split]
            rows.append(
                {"config": name, "split": split, "seeds": list(seeds), "main_metric": "+".join(tested)}
                | {"best_seed": seeds[result.best]}
                | _figures(scorer, runs, tested, result.best)
                | {"p_value": None if name == first else p_value(scorer, runs, against, tested)}
            )
    return rows


def tested_scores(scorer: Grader, config: Config, pairs: Sequence[Pair]) -> list[str]:
    """Names the scores in the config's validation metric, or else the task's main one: a loss has no test."""
    testable = scorer.scores(pairs).keys() & scorer.statistics(scorer.tallies(pairs))
    named = [name for name in validation_metrics(config) if name in testable]
    return (
        named
        or [name for name in (scorer.main, *reversed(scorer.headline)) if name in testable][:1]
        or [scorer.main]
    )


def _splits(task: Task, scorer: Grader, configs: Sequence[Config], test: Path | None) -> dict[str, list[Any]]:
    dev, *others = (config.get("validation_data_path") for config in configs)
    if dev is None or any(path != dev for path in others):
        raise InputError("the configs cannot be compared. Give them all the same validation_data_path.")
    paths = {"dev": dev} | ({"test": str(test)} if test else {})
    first, *rest = (
        {split: read_gold(task, scorer, validation_reader(config), path) for split, path in paths.items()}
        for config in configs
    )
    if any(splits != first for splits in rest):
        raise InputError(
            f"the configs cannot be compared, since their readers find different {scorer.kind}s in the same "
            "files. Give them all the same validation_dataset_reader."
        )
    return first


def _run_seeds(
    task: Task,
    scorer: Grader,
    config: Config,
    seeds: Sequence[int],
    splits: Mapping[str, list[Any]],
    folder: Path,
) -> Result:
    answers: dict[str, list[list[Pair]]] = {split: [] for split in splits}
    validated = []
    for seed in seeds:
        run = Run(folder / f"seed-{seed}", config | dict.fromkeys(_SEED_KEYS, seed))
        run.train()
        validated.append(run.validation_score())
        for split, gold in splits.items():
            predictions = run.predict(task, gold, run.archive.with_name(f"{split}.jsonl"))
            answers[split].append(scorer.paired(predictions, gold))
    return Result(answers, validated.index(max(validated)))


def _figures(
    scorer: Grader, runs: Sequence[Sequence[Pair]], tested: Sequence[str], best: int
) -> dict[str, Any]:
    scores = list(map(scorer.scores, runs))
    shown = [name for name in scorer.headline or own_part(scores[0]) if all(name in run for run in scores)]
    values = {name: [run[name] for run in scores] for name in shown}
    values["+".join(tested)] = [round(mean(run.get(name, 0) for name in tested), 4) for run in scores]
    return {
        name: {"mean": mean(each), "interval": mean_interval(each), "best": each[best], "runs": each}
        for name, each in values.items()
    } | {name: value for name, value in scores[0].items() if name.startswith((BASELINE, GOLD))}
