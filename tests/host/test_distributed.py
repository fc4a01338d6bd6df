"""Each model trains on two processes with uneven shards, and their metrics are those of one."""

import json
import shutil
from functools import partial

import pytest
import torch
from allennlp.common.util import find_open_port
from allennlp.models import load_archive

from tests.support import (
    ARCHIVES,
    EXPERIMENT,
    FIXTURES,
    call,
    forked,
    predict,
    read_jsonl,
    read_metrics,
    write_jsonl,
)

# The shards of three inputs differ in size.
UNEVEN = {
    "distributed": {"cuda_devices": [-1, -1]},
    "data_loader": {"batch_size": 1, "shuffle": True},
    "validation_data_loader": {"batch_size": 1},
    "trainer.checkpointer": {"save_every_num_batches": 2, "keep_most_recent_by_count": None},
    "trainer.num_epochs": 1,
}


@pytest.fixture(autouse=True)
def forked_workers(monkeypatch):
    """Spares each worker its imports."""
    # Autograd does not survive a fork where there is a GPU.
    if not torch.cuda.is_available():
        fork = partial(torch.multiprocessing.start_processes, start_method="fork")
        monkeypatch.setattr("torch.multiprocessing.spawn", fork)
        monkeypatch.setattr("allennlp.commands.train.import_plugins", lambda: None)


def train(config, folder, overrides, *options, status=0):
    return call(
        "allennlp", "train", config, "-s", folder, "-o", json.dumps(overrides), *options, status=status
    )


def assert_scores_are_those_of_one_process(folder, data, names):
    outputs = ["--output-file", folder / "one.json", "--predictions-output-file", folder / "batches.jsonl"]
    call("allennlp", "evaluate", folder / "model.tar.gz", data, *outputs)
    alone, together = json.loads((folder / "one.json").read_text()), read_metrics(folder)
    for split in ("validation", "test"):
        assert {name: together[f"{split}_{name}"] for name in names} == pytest.approx(
            {name: alone[name] for name in names}
        )


def learnt_priors(archive):
    weights = load_archive(archive).model.state_dict()
    return [weight.tolist() for name, weight in weights.items() if "_constraint_mask" in name]


@pytest.mark.parametrize(
    ("task", "metrics", "has_priors"),
    [
        ("propara", ["f1", "precision", "impossible_sequences"], True),
        ("trip", ["accuracy", "effect_f1"], True),
        ("implicit_references", ["recall_at_100"], False),
        ("flow", ["steps_exact", "place_accuracy"], False),
    ],
)
def test_two_processes(task, metrics, has_priors, tmp_path):
    records = read_jsonl(FIXTURES / task / "dev.jsonl") + read_jsonl(FIXTURES / task / "train.jsonl")
    # Two lines make one pair of stories.
    dev = str(write_jsonl(tmp_path / "dev.jsonl", records[: 6 if task == "trip" else 3]))
    data = {"validation_data_path": dev, "test_data_path": dev, "evaluate_on_test": True}
    run = tmp_path / "run"
    train(FIXTURES / task / "experiment.jsonnet", run, UNEVEN | data | {"trainer.use_amp": True})
    # The loss is the one score that every input changes, however poor the model.
    assert_scores_are_those_of_one_process(run, dev, [*metrics, "loss"])
    predictions = [one for batch in read_jsonl(run / "batches.jsonl") for one in batch["prediction"]]
    assert [one["format_version"] for one in predictions] == [1, 1, 1]
    if has_priors:
        assert learnt_priors(run / "model.tar.gz") == learnt_priors(ARCHIVES / f"{task}.tar.gz") != []


def test_the_toolkits_own_model_with_checkpoints_inside_an_epoch(tagger_config, tmp_path):
    sentences = [
        "cats###N\tsleep###V",
        "dogs###N\trun###V",
        "run###N\tcats###N",
        "cats###V\tdogs###N\tsleep###N",
    ] * 2
    (tmp_path / "seven.tsv").write_text("\n".join(sentences[:7]))
    (tmp_path / "three.tsv").write_text("\n".join(sentences[1:4]))
    dev = str(tmp_path / "three.tsv")
    settings = UNEVEN | {
        "train_data_path": str(tmp_path / "seven.tsv"),
        "validation_data_path": dev,
        "trainer.num_epochs": 2,
        "trainer.no_grad": ["^text_field_embedder"],
        "trainer.learning_rate_scheduler": {"type": "polynomial_decay"},
    }
    run, killed = tmp_path / "run", tmp_path / "killed"
    train(tagger_config, run, settings)
    embeddings = "text_field_embedder.token_embedder_tokens.weight"
    assert torch.equal(*(torch.load(run / f"model_state_e{epoch}_b0.th")[embeddings] for epoch in (1, 2)))
    last = torch.load(run / "training_state_e2_b0.th")
    # The first process has four batches and the second three. Both must plan for three.
    assert last["optimizer"]["param_groups"][0]["lr"] == 0

    shutil.copytree(run, killed, ignore=shutil.ignore_patterns("*_e2_b0.th", "*.tar.gz"))
    assert (killed / "model_state_e1_b2.th").exists()
    train(tagger_config, killed, settings, "--recover")
    recovered, unbroken = (torch.load(folder / "model_state_e2_b0.th") for folder in (killed, run))
    torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)


def test_frozen_weights_are_left_out_of_the_reduction(tmp_path):
    settings = {"trainer.no_grad": ["embeddings"], "dataset_reader.max_instances": 8}
    train(EXPERIMENT, tmp_path, UNEVEN | settings | {"validation_data_path": None})
    assert (tmp_path / "model.tar.gz").exists()


def test_a_process_with_no_data_is_one_message(tagger_config, tmp_path):
    result = train(tagger_config, tmp_path, UNEVEN | {"dataset_reader.max_instances": 1}, status=1)
    assert result.stderr.endswith(
        "error: One of the processes has no training data. Use fewer, or add data.\n"
    )


def test_two_nodes_start_afresh_and_each_makes_a_whole_archive(tmp_path, monkeypatch):
    nodes = {"cuda_devices": [-1], "num_nodes": 2, "primary_port": find_open_port()}
    # A lazy loader has no length. With shards of four and three, one ends in the middle of an update.
    lazy = {"batch_size": 1, "max_instances_in_memory": 2}
    settings = UNEVEN | {
        "distributed": nodes,
        "data_loader": lazy,
        "dataset_reader.max_instances": 7,
        "trainer.num_gradient_accumulation_steps": 2,
        "trainer.learning_rate_scheduler": None,
    }
    arguments = ["train", EXPERIMENT, "-o", json.dumps(settings), "--recover", "-s"]
    with forked("allennlp", *arguments, tmp_path / "1", "--node-rank", 1, output=tmp_path / "log") as second:
        # This node spawns its worker as usual, so the patches must reach a new Python.
        monkeypatch.undo()
        call("allennlp", *arguments, tmp_path / "0")
        assert second.wait() == 0
    assert (tmp_path / "0/model_state_e0_b2.th").exists()
    first, other = (
        predict(tmp_path / node / "model.tar.gz", FIXTURES / "propara/unseen.jsonl", tmp_path).read_text()
        for node in "01"
    )
    assert first == other
