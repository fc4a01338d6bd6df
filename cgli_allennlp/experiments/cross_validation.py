"""Compares ProPara configs on folds of the training paragraphs, which are nine times as many as dev's."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from sklearn.model_selection import GroupKFold

from cgli_allennlp.experiments.config_data import (
    read_gold,
    read_paragraphs_with,
    trained_on,
    training_parts,
    training_reader,
)
from cgli_allennlp.experiments.runs import Config, Run, task_name
from cgli_allennlp.experiments.seeds import tested_scores
from cgli_allennlp.experiments.uncertainty import p_value
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.grader import BASELINE, GOLD, Pair
from cgli_allennlp.propara.grader import ProParaGrader
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.tasks import TASKS

_TASK = TASKS["propara"]


def cross_validate(configs: Mapping[str, Config], count: int, folder: Path) -> list[dict[str, Any]]:
    """Returns a row for each config, which scores the predictions of all its folds together."""
    if task_name(configs) != "propara":
        raise InputError("only ProPara's configs are cross-validated. For other tasks, use `cgli seeds`.")
    scorer = ProParaGrader()
    gold, *others = (
        read_gold(_TASK, scorer, training_reader(config), training_parts(config)["gold"])
        for config in configs.values()
    )
    if any(other != gold for other in others):
        raise InputError("the configs cannot be compared. Give them all the same gold training data.")
    folds = split_by_prompt(gold, count)
    answers = {name: _run_folds(scorer, config, folds, folder, name) for name, config in configs.items()}
    pooled = {name: list(chain(*each)) for name, each in answers.items()}
    first, rows = next(iter(configs)), []
    tested = tested_scores(scorer, configs[first], pooled[first])
    for name, pairs in pooled.items():
        scores = scorer.scores(pairs)
        rows.append(
            {"config": name, "paragraphs": len(gold), "main_metric": "+".join(tested)}
            | {
                key: scores[key]
                for key in scores
                if key in scorer.headline or key.startswith((BASELINE, GOLD))
            }
            | {"fold_f1": [scorer.own_scores(fold)["f1"] for fold in answers[name]]}
            | {"p_value": None if name == first else p_value(scorer, [pairs], [pooled[first]], tested)}
        )
    return rows


def split_by_prompt(paragraphs: Sequence[Paragraph], count: int) -> list[list[Paragraph]]:
    """Deals the paragraphs into folds. Those with one prompt describe one process, so they stay together."""
    topics = [one.prompt.strip().casefold() or " ".join(one.sentences) for one in paragraphs]
    if len(set(topics)) < count:
        raise InputError(f"the training data has {len(set(topics))} topics. Ask for at most that many folds.")
    return [
        [paragraphs[index] for index in fold] for _, fold in GroupKFold(count).split(topics, groups=topics)
    ]


def _run_folds(
    scorer: ProParaGrader, config: Config, folds: list[list[Paragraph]], folder: Path, name: str
) -> list[list[Pair]]:
    """Dev still chooses the epoch, so nothing is chosen on the fold that is scored."""
    parts, reader, answers = training_parts(config), training_reader(config), []
    silver = read_paragraphs_with(reader, [parts["silver"]]) if "silver" in parts else []
    held_out = read_paragraphs_with(reader, parts.get("held_out", ()))
    for number, fold in enumerate(folds, 1):
        rest = [paragraph for other in folds if other is not fold for paragraph in other]
        own = trained_on(config, folder / f"fold-{number}-of-{len(folds)}", rest, silver, held_out + fold)
        run = Run(folder / name / f"fold-{number}", own)
        run.train()
        answers.append(scorer.paired(run.predict(_TASK, fold, run.archive.with_name("held_out.jsonl")), fold))
    return answers
