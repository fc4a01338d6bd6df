"""Compares ProPara configs on folds of the training paragraphs, which are nine times as many as dev's."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cgli_allennlp.experiments.runs import Config, Run
from cgli_allennlp.experiments.scorecards import ProParaScorecard
from cgli_allennlp.experiments.seeds import scorecard_for
from cgli_allennlp.experiments.statistics import paired_bootstrap
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats.json_records import to_json
from cgli_allennlp.propara.types import Paragraph


def cross_validate(configs: Mapping[str, Config], count: int, folder: Path) -> list[dict[str, Any]]:
    """Returns a row for each config, which scores the predictions of all its folds together."""
    task = scorecard_for(configs)
    if not isinstance(task, ProParaScorecard):
        raise InputError("only ProPara's configs are cross-validated. For other tasks, use `cgli seeds`.")
    path, *others = map(_gold_path, configs.values())
    if path is None or any(other != path for other in others):
        raise InputError("the configs cannot be compared. Give them all the same gold training data.")
    folds = split_by_prompt(task.read_gold(path), count)
    gold = [paragraph for fold in folds for paragraph in fold]
    rows, baseline = [], None
    for name, config in configs.items():
        predicted = []
        for number, fold in enumerate(folds, 1):
            rest = [paragraph for other in folds if other is not fold for paragraph in other]
            own = _on_fold(config, rest, fold, folder / f"fold-{number}-of-{count}")
            run = Run(folder / name / f"fold-{number}", own)
            run.train()
            predicted.append(run.predict(task, fold, run.archive.with_name("held_out.jsonl")))
        pooled = [paragraph for fold in predicted for paragraph in fold]
        scores, parts = task.scores(pooled, gold), np.array([task.parts(pooled, gold)])
        rows.append(
            {"config": name, "paragraphs": len(gold)}
            | {metric: scores[metric] for metric in task.metrics}
            | {"fold_f1": [task.scores(*pair)["f1"] for pair in zip(predicted, folds, strict=True)]}
            | {"p_value": None if baseline is None else paired_bootstrap(baseline, parts)}
        )
        baseline = parts if baseline is None else baseline
    return rows


def split_by_prompt(paragraphs: Sequence[Paragraph], count: int) -> list[list[Paragraph]]:
    """Deals the paragraphs into folds. Those with one prompt describe one process, so they stay together."""
    topics: dict[object, list[Paragraph]] = defaultdict(list)
    for paragraph in paragraphs:
        topics[paragraph.prompt.strip().casefold() or paragraph.sentences].append(paragraph)
    if len(topics) < count:
        raise InputError(f"the training data has {len(topics)} topics. Ask for at most that many folds.")
    folds: list[list[Paragraph]] = [[] for _ in range(count)]
    for topic in sorted(topics.values(), key=len, reverse=True):
        min(folds, key=len).extend(topic)
    return folds


def _gold_path(config: Config) -> Any:
    path = config.get("train_data_path")
    return path.get("gold") if isinstance(path, Mapping) else path


def _on_fold(config: Config, rest: list[Paragraph], held_out: list[Paragraph], folder: Path) -> Config:
    """Dev still chooses the epoch, so nothing is chosen on the fold that is scored."""
    gold, unseen = _written(rest, folder / "train.jsonl"), _written(held_out, folder / "held_out.jsonl")
    path = config["train_data_path"]
    if isinstance(path, Mapping):
        return config | {"train_data_path": {**path, "gold": gold, "held_out": [*path["held_out"], unseen]}}
    return config | {"train_data_path": gold}


def _written(paragraphs: list[Paragraph], path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_text("".join(json.dumps(to_json(paragraph)) + "\n" for paragraph in paragraphs))
    return str(path)
