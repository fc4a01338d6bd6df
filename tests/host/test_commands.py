"""The toolkit's other commands and components, on a small tagger."""

import json

import pytest
import torch
from allennlp.common import Params
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.momentum_schedulers import MomentumScheduler
from allennlp.training.optimizers import Optimizer

from tests.support import ARCHIVES, EXPERIMENT, call, predict, read_jsonl, write_jsonl

REQUIRED = {
    "multi": {"optimizers": {"default": {"type": "sgd", "lr": 0.1}}, "parameter_groups": [[["weight"], {}]]},
    "sgd": {"lr": 0.1},
    "combined": {"schedulers": [[1, {"type": "constant"}], [2, {"type": "exponential"}]]},
    "constant_with_warmup": {"num_warmup_steps": 1},
    "cosine": {"t_initial": 2},
    "cosine_hard_restarts_with_warmup": {"num_warmup_steps": 1, "num_training_steps": 9},
    "cosine_with_warmup": {"num_warmup_steps": 1, "num_training_steps": 9},
    "linear_with_warmup": {"warmup_steps": 1},
    "multi_step": {"milestones": [1]},
    "noam": {"model_size": 4, "warmup_steps": 1},
    "step": {"step_size": 1},
    "inverted_triangular": {"cool_down": 1, "warm_up": 1},
}


def built(kind, name, **extras):
    return kind.from_params(Params({"type": name, **REQUIRED.get(name, {})}), **extras)


def descends(model, optimizer, scheduler=None):
    before = model.weight.detach().clone()
    for _ in range(3):
        for _ in range(2):
            optimizer.zero_grad()
            model(torch.tensor([0])).sum().backward()
            optimizer.step()
            scheduler and scheduler.step_batch()
        scheduler and scheduler.step(1.0)
    return bool((model.weight < before).all())


@pytest.mark.parametrize("name", Optimizer.list_available())
def test_every_optimizer(name):
    model = torch.nn.Embedding(1, 2, sparse=name == "sparse_adam")
    assert descends(model, built(Optimizer, name, model_parameters=list(model.named_parameters())))


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in (LearningRateScheduler, MomentumScheduler) for name in kind.list_available()],
)
def test_every_scheduler(kind, name, tmp_path):
    model = torch.nn.Embedding(1, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0.1, 0.5)
    scheduler = built(kind, name, optimizer=optimizer, num_epochs=3, num_steps_per_epoch=2)
    assert descends(model, optimizer, scheduler)
    # As `--recover` does.
    torch.save(scheduler.state_dict(), tmp_path / "state.th")
    scheduler.load_state_dict(torch.load(tmp_path / "state.th"))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    (folder / "tags.tsv").write_text("cats###N\tsleep###V\ndogs###N\trun###V\n" * 4)
    settings = {
        "dataset_reader": {"type": "sequence_tagging"},
        "train_data_path": str(folder / "tags.tsv"),
        "model": {
            "type": "crf_tagger",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "lstm", "input_size": 4, "hidden_size": 4},
        },
        "data_loader": {"batch_size": 2},
        "trainer": {"num_epochs": 8, "optimizer": {"type": "adam", "lr": 0.1}, "cuda_device": -1},
    }
    (folder / "config.json").write_text(json.dumps(settings))
    return folder / "config.json"


def test_a_tagger_trains_with_loader_processes_and_predicts(config, tmp_path):
    call("allennlp", "train", config, "-s", tmp_path / "run", "-o", '{"data_loader.num_workers": 2}')
    inputs = write_jsonl(tmp_path / "in.jsonl", [{"sentence": "dogs sleep"}])
    assert read_jsonl(predict(tmp_path / "run/model.tar.gz", inputs, tmp_path))[0]["tags"] == ["N", "V"]
    assert "metrics.json, 7" in call("allennlp", "print-results", tmp_path, "--keys", "epoch").stdout


def test_our_readers_work_in_loader_processes(tmp_path):
    overrides = {"data_loader.num_workers": 2, "trainer.num_epochs": 1, "dataset_reader.max_instances": 6}
    call("allennlp", "train", EXPERIMENT, "-s", tmp_path, "-o", json.dumps(overrides))
    assert (tmp_path / "model.tar.gz").exists()


def test_build_vocab_and_find_lr(config, tmp_path):
    call("allennlp", "build-vocab", config, tmp_path / "vocabulary.tar.gz")
    call("allennlp", "find-lr", config, "-s", tmp_path / "rates", "--num-batches", 12)
    assert (tmp_path / "vocabulary.tar.gz").stat().st_size and (
        tmp_path / "rates/lr-losses.png"
    ).stat().st_size


def test_diff_and_test_install():
    weights = [f"{ARCHIVES / task}.tar.gz!weights.th" for task in ("propara", "trip")]
    assert "-span_head.weight" in call("allennlp", "diff", *weights).stdout
    call("allennlp", "test-install")
