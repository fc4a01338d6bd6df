import json
from dataclasses import replace

import numpy as np
import pytest

from cgli_allennlp.experiments.scorecards import SCORECARDS
from cgli_allennlp.experiments.statistics import interval, mean_ratio, paired_bootstrap
from tests.support import CONFIGS, EXPERIMENT, FIXTURES, TINY_OVERRIDES, TRAIN, call, run


def test_seeds_compares_configs(tmp_path):
    overrides = json.dumps(TINY_OVERRIDES | {"trainer.num_epochs": 1, "dataset_reader.max_instances": 8})
    configs = [CONFIGS / "propara/paper.jsonnet", CONFIGS / "propara/ablations/no_go.jsonnet"]
    command = ("cgli", "seeds", *configs, "-s", tmp_path, "--seeds", 2, "--test", TRAIN, "-o", overrides)
    result = run(*command, "--json")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["config"], row["split"], row["p_value"] is None) for row in rows] == [
        ("paper", "dev", True),
        ("no_go", "dev", False),
        ("paper", "test", True),
        ("no_go", "test", False),
    ]
    dev, test = rows[1]["f1"], rows[3]["f1"]
    official = run("cgli", "score", "propara", tmp_path / "no_go/seed-2/test.jsonl", TRAIN, "--json")
    assert test["runs"][1] == json.loads(official.stdout)["f1"] > 0
    assert len({(tmp_path / f"no_go/seed-{seed}/dev.jsonl").read_text() for seed in (1, 2)}) == 2
    assert test["best"] == test["runs"][np.argmax(dev["runs"])]

    assert f"{100 * dev['mean']:.1f} ± {100 * dev['interval']:.1f}" in call(*command).stdout


@pytest.mark.parametrize("task", ["trip", "flow"])
def test_seeds_covers_the_other_tasks(task, tmp_path):
    first, second, gold = (
        FIXTURES / task / "experiment.jsonnet",
        tmp_path / "same.jsonnet",
        FIXTURES / task / "dev.jsonl",
    )
    second.write_text(f"import {json.dumps(str(first))}")
    divided = {"file": str(gold), "held_out_share": 0.5, "part": "held_out"}
    overrides = {
        "trainer.num_epochs": 1,
        "dataset_reader.max_instances": 4,
        "validation_data_path": divided if task == "trip" else [str(gold)] * 2,
    }
    options = ("-s", tmp_path, "--seeds", 1, "--test", gold, "-o", json.dumps(overrides))
    rows = list(map(json.loads, call("cgli", "seeds", first, second, *options, "--json").stdout.splitlines()))
    assert [row["p_value"] for row in rows] == [None, 1, None, 1]
    output = tmp_path / "same/seed-1/test.jsonl"
    official, written = json.loads(call("cgli", "score", task, output, gold, "--json").stdout), output.stat()
    metrics = SCORECARDS[task].metrics
    assert {name: rows[3][name]["best"] for name in metrics} == {name: official[name] for name in metrics}
    table = call("cgli", "seeds", first, second, *options).stdout
    assert {"trip": "Verifiability", "flow": "Gap F1"}[task] in table
    assert output.stat().st_mtime_ns == written.st_mtime_ns


@pytest.mark.parametrize("task", ["trip", "flow"])
def test_the_resampled_parts_add_up_to_the_main_metric(task):
    card = SCORECARDS[task]
    gold = card.read_gold(str(FIXTURES / task / "train.jsonl"))
    spoilt = {"trip": {"conflict": None}, "flow": {"omissions": ()}}[task]
    predictions = [replace(gold[0], **spoilt), *gold[1:]]
    parts = np.array([card.parts(predictions, gold)])
    whole = card.resampled(parts, np.ones((1, parts.shape[1]))).item()
    assert 0 < whole < 1 and whole == pytest.approx(
        card.scores(predictions, gold)[card.main_metric], abs=1e-4
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [("trip/paper", "one task's configs at a time"), ("implicit_references/paper", "use `cgli methods`")],
)
def test_configs_that_cannot_be_compared_are_refused_before_training(config, message, tmp_path):
    result = call("cgli", "seeds", EXPERIMENT, CONFIGS / f"{config}.jsonnet", "-s", tmp_path, status=2)
    assert message in result.stderr and not list(tmp_path.iterdir())


def test_interval_uses_students_t():
    assert interval([1, 2, 3]) == pytest.approx(4.3027 / 3**0.5, rel=1e-4)
    assert interval([1]) is None


def test_the_bootstrap_finds_a_small_steady_gain_and_not_a_lucky_one():
    scores = np.random.default_rng(0).uniform(0, 0.9, (2, 40, 4, 2))
    lucky = scores.copy()
    lucky[:, 0] = 1
    assert paired_bootstrap(scores, scores) == 1
    assert paired_bootstrap(scores, scores + 0.01) < 0.001
    assert paired_bootstrap(scores, lucky) > 0.5
    assert paired_bootstrap(np.tile([1, 4], (2, 40, 1)), np.tile([1, 3], (2, 40, 1)), mean_ratio) < 0.001
