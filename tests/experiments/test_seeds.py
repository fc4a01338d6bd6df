import json

import numpy as np
import pytest
from rich.console import Console

from cgli_allennlp.experiments.statistics import interval, paired_bootstrap
from cgli_allennlp.report.scores import seeds_table
from tests.support import CONFIGS, TINY_OVERRIDES, TRAIN, run


def test_seeds_compares_configs(tmp_path):
    overrides = json.dumps(TINY_OVERRIDES | {"trainer.num_epochs": 1, "dataset_reader.max_instances": 8})
    configs = [CONFIGS / "propara/paper.jsonnet", CONFIGS / "propara/ablations/no_go.jsonnet"]
    result = run(
        "cgli", "seeds", *configs, "-s", tmp_path, "--seeds", 2, "--test", TRAIN, "-o", overrides, "--json"
    )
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

    console = Console(width=120, record=True)
    console.print(seeds_table(rows))
    assert f"{100 * dev['mean']:.1f} ± {100 * dev['interval']:.1f}" in console.export_text()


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
