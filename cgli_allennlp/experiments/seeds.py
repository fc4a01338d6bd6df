"""Configs over several seeds, as in the paper's Table 3."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from cgli_allennlp.experiments.runs import Config, Run
from cgli_allennlp.experiments.statistics import interval, paired_bootstrap
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring.document import combine, paragraph_scores
from cgli_allennlp.propara.scoring.pairing import pair_up
from cgli_allennlp.propara.types import Paragraph

_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")

# For each seed, paragraph and question: precision and recall.
Scores = list[list[list[tuple[float, float]]]]


def compare(
    configs: Mapping[str, Config], seeds: Sequence[int], test: Path | None, folder: Path
) -> list[dict[str, Any]]:
    """One row for each config and split. The best run is the best on dev, in the test rows too."""
    dev_paths = {config.get("validation_data_path") for config in configs.values()}
    if len(dev_paths) != 1 or None in dev_paths:
        raise InputError("the configs cannot be compared. Give them all the same validation_data_path.")
    paths = {"dev": dev_paths.pop()} | ({"test": test} if test else {})
    splits = {split: read_paragraphs(str(path), need_text=True) for split, path in paths.items()}
    for split, gold in splits.items():
        by_id(gold, f"{split} data")

    results = {name: _run_seeds(config, seeds, splits, folder / name) for name, config in configs.items()}
    baseline, rows = next(iter(results.values())), []
    for split in splits:
        for name, result in results.items():
            best = int(np.argmax([combine(run)["f1"] for run in result["dev"]]))
            row = {"config": name, "split": split, "seeds": list(seeds), **_figures(result[split], best)}
            pair = np.array(baseline[split]), np.array(result[split])
            rows.append(row | {"p_value": None if result is baseline else paired_bootstrap(*pair)})
    return rows


def _run_seeds(
    config: Config, seeds: Sequence[int], splits: Mapping[str, list[Paragraph]], folder: Path
) -> dict[str, Scores]:
    scores: dict[str, Scores] = {split: [] for split in splits}
    for seed in seeds:
        run = Run(folder / f"seed-{seed}", config | dict.fromkeys(_SEED_KEYS, seed))
        run.train()
        for split, gold in splits.items():
            pairs = pair_up(run.predict(gold, run.archive.with_name(f"{split}.jsonl")), gold)
            scores[split].append([paragraph_scores(one.entities, answer.entities) for one, answer in pairs])
    return scores


def _figures(scores: Scores, best: int) -> dict[str, Any]:
    runs = [combine(run) for run in scores]
    values = {name: [run[name] for run in runs] for name in ("precision", "recall", "f1")}
    return {
        name: {"mean": mean(each), "interval": interval(each), "best": each[best], "runs": each}
        for name, each in values.items()
    }
