import json

import numpy as np
import pytest

from cgli_allennlp.experiments.uncertainty import mean_interval, p_value
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.grader import ProParaGrader
from tests.support import CONFIGS, DEV, EXPERIMENT, FIXTURES, TINY, TINY_OVERRIDES, TRAIN, call, read_metrics


def test_seeds_compares_configs(tmp_path):
    overrides = json.dumps(TINY_OVERRIDES | {"trainer.num_epochs": 1, "dataset_reader.max_instances": 8})
    configs = [CONFIGS / "propara/paper.jsonnet", CONFIGS / "propara/ablations/no_go.jsonnet"]
    command = ("cgli", "seeds", *configs, "-s", tmp_path, "--seeds", 2, "--test", TRAIN, "-o", overrides)
    result = call(*command, "--json")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["config"], row["split"], row["p_value"] is None) for row in rows] == [
        ("paper", "dev", True),
        ("no_go", "dev", False),
        ("paper", "test", True),
        ("no_go", "test", False),
    ]
    dev, test = rows[1]["f1"], rows[3]["f1"]
    official = call("cgli", "score", "propara", tmp_path / "no_go/seed-2/test.jsonl", TRAIN, "--json")
    assert test["runs"][1] == json.loads(official.stdout)["f1"] > 0
    assert len({(tmp_path / f"no_go/seed-{seed}/dev.jsonl").read_text() for seed in (1, 2)}) == 2
    files = [tmp_path / f"{name}/seed-1/dev.jsonl" for name in ("no_go", "paper")]
    compared = call("cgli", "score", "propara", files[0], DEV, "--compare", files[1], "--json")
    one_seed = call(*command, "--seeds", 1, "--json").stdout.splitlines()[1]
    for ours, theirs in (("p_value", "f1_p"), ("baseline_f1", "baseline_f1"), ("gold_moves", "gold_moves")):
        assert json.loads(one_seed)[ours] == json.loads(compared.stdout)[theirs]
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
    shown = {name: rows[3][name]["best"] for name in official if isinstance(rows[3].get(name), dict)}
    assert len(shown) >= 4 and shown.items() <= official.items()
    table = call("cgli", "seeds", first, second, *options).stdout
    assert {"trip": "Verifiability", "flow": "Gap F1"}[task] in table
    assert output.stat().st_mtime_ns == written.st_mtime_ns


def test_seeds_scores_what_the_configs_validation_reads_and_by_its_metric(tmp_path):
    overrides = {
        "model.transformer": {"name": TINY, "load_weights": False},
        "train_data_path": str(FIXTURES / "trip/train.jsonl"),
        "validation_data_path": str(FIXTURES / "trip/dev.jsonl"),
        "trainer.num_epochs": 1,
        "trainer.optimizer.lr": 3e-3,
        "dataset_reader.max_instances": 8,
    }
    configs = [CONFIGS / f"trip/{name}.jsonnet" for name in ("plausible_only", "paper")]
    options = ("-s", tmp_path, "--seeds", 2, "-o", json.dumps(overrides))
    assert "same validation_dataset_reader" in call("cgli", "seeds", *configs, *options, status=2).stderr
    row = json.loads(call("cgli", "seeds", configs[0], *options, "--json").stdout)
    validated = [read_metrics(tmp_path / f"plausible_only/seed-{seed}") for seed in (1, 2)]
    for name in ("precondition_f1", "effect_f1"):
        assert row[name]["runs"] == [run[f"best_validation_{name}"] for run in validated]
    assert (
        row["main_metric"] == "precondition_f1+effect_f1" and not {"accuracy", "verifiability"} & row.keys()
    )
    assert row[row["main_metric"]]["best"] == max(row[row["main_metric"]]["runs"])


@pytest.mark.parametrize(
    ("configs", "message"),
    [
        ([EXPERIMENT, CONFIGS / "trip/paper.jsonnet"], "one task's configs at a time"),
        ([CONFIGS / "implicit_references/paper.jsonnet"], "use `cgli methods`"),
    ],
)
def test_configs_that_cannot_be_compared_are_refused_before_training(configs, message, tmp_path):
    result = call("cgli", "seeds", *configs, "-s", tmp_path, status=2)
    assert message in result.stderr and not list(tmp_path.iterdir())


def test_interval_uses_students_t():
    assert mean_interval([1, 2, 3]) == pytest.approx(4.3027 / 3**0.5, rel=1e-4)
    assert mean_interval([1]) is None


@pytest.mark.parametrize(("paragraphs", "expected"), [(1, 1), (2, 0.5), (4, 0.125)])
@pytest.mark.parametrize("seeds", [1, 3])
def test_winning_on_every_paragraph_is_only_as_unlikely_as_so_many_heads(paragraphs, expected, seeds):
    scorer, gold = ProParaGrader(), read_paragraphs(FIXTURES / "tables/moves-gold.jsonl")[:paragraphs]
    wrong = read_paragraphs(FIXTURES / "tables/moves-no-change.jsonl")[:paragraphs]
    better, worse = ([scorer.paired(answers, gold)] * seeds for answers in (gold, wrong))
    assert p_value(scorer, better, worse, ["f1"]) == expected
    assert p_value(scorer, better, better, ["f1"]) == 1
