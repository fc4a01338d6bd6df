"""Each model trains on two processes, and their metrics are those of one."""

import json
from subprocess import DEVNULL

import pytest
from allennlp.common.util import find_open_port
from allennlp.models import load_archive

from tests.support import ARCHIVES, EXPERIMENT, FIXTURES, call, predict, read_metrics, start


@pytest.mark.parametrize(
    ("task", "metrics"),
    [
        ("propara", ["f1", "precision"]),
        ("trip", ["accuracy", "effect_f1", "auroc"]),
        ("implicit_references", ["recall_at_100"]),
        ("flow", ["steps_exact", "place_accuracy"]),
    ],
)
def test_two_processes(task, metrics, tmp_path):
    overrides = {"trainer.num_epochs": 1, "distributed": {"cuda_devices": [-1, -1]}, "trainer.use_amp": False}
    call(
        "allennlp",
        "train",
        FIXTURES / task / "experiment.jsonnet",
        "-s",
        tmp_path,
        "-o",
        json.dumps(overrides),
    )
    call(
        "allennlp",
        "evaluate",
        tmp_path / "model.tar.gz",
        FIXTURES / task / "dev.jsonl",
        "--output-file",
        tmp_path / "one.json",
        "--predictions-output-file",
        tmp_path / "predictions.jsonl",
    )
    alone = json.loads((tmp_path / "one.json").read_text())
    assert [read_metrics(tmp_path)[f"validation_{name}"] for name in metrics] == [
        alone[name] for name in metrics
    ]
    models = (load_archive(path).model for path in (tmp_path / "model.tar.gz", ARCHIVES / f"{task}.tar.gz"))
    priors = [
        [weight.tolist() for name, weight in model.state_dict().items() if "_constraint_mask" in name]
        for model in models
    ]
    assert priors[0] == priors[1]
    batches = (tmp_path / "predictions.jsonl").read_text().splitlines()
    assert all(one["format_version"] == 1 for batch in batches for one in json.loads(batch)["prediction"])


def test_two_nodes_start_afresh_and_each_makes_a_whole_archive(tmp_path):
    nodes = {"cuda_devices": [-1], "num_nodes": 2, "primary_port": find_open_port()}
    overrides = json.dumps({"trainer.num_epochs": 1, "distributed": nodes, "trainer.use_amp": False})
    arguments = ["train", EXPERIMENT, "-o", overrides, "--recover", "-s"]
    with start("allennlp", *arguments, tmp_path / "1", "--node-rank", 1, stdout=DEVNULL) as second:
        try:
            call("allennlp", *arguments, tmp_path / "0")
        except BaseException:
            second.terminate()
            raise
    assert second.returncode == 0
    first, other = (
        predict(tmp_path / node / "model.tar.gz", FIXTURES / "propara/unseen.jsonl", tmp_path).read_text()
        for node in "01"
    )
    assert first == other
