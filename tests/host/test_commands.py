"""The toolkit's other commands and components, on a small tagger."""

import json
import shutil
from copy import deepcopy

import pytest
import torch
from allennlp.commands.train import train_model, train_model_from_file
from allennlp.common import Params
from allennlp.common.params import with_overrides
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.momentum_schedulers import MomentumScheduler
from allennlp.training.optimizers import Optimizer

from tests.support import ARCHIVES, EXPERIMENT, call, predict, read_jsonl, write_jsonl

WARMUP = {"num_warmup_steps": 1, "num_training_steps": 9}
REQUIRED = {
    "multi": {"optimizers": {"default": {"type": "sgd", "lr": 0.1}}, "parameter_groups": [[["weight"], {}]]},
    "sgd": {"lr": 0.1},
    "combined": {"schedulers": [[1, "constant"], [3, {"type": "cosine_with_warmup", **WARMUP}]]},
    "constant_with_warmup": {"num_warmup_steps": 1},
    "cosine": {"t_initial": 5},
    "cosine_hard_restarts_with_warmup": WARMUP,
    "cosine_with_warmup": WARMUP,
    "linear_with_warmup": {"warmup_steps": 1},
    "multi_step": {"milestones": [1]},
    "noam": {"model_size": 4, "warmup_steps": 1},
    "step": {"step_size": 1},
    "inverted_triangular": {"cool_down": 1, "warm_up": 1},
}


@pytest.mark.parametrize("name", Optimizer.list_available())
def test_every_optimizer(name):
    model = torch.nn.Embedding(1, 2, sparse=name == "sparse_adam")
    settings = Params({"type": name, **REQUIRED.get(name, {})})
    optimizer = Optimizer.from_params(settings, model_parameters=list(model.named_parameters()))
    before = model.weight.detach().clone()
    for _ in range(6):
        optimizer.zero_grad()
        model(torch.tensor([0])).sum().backward()
        optimizer.step()
    assert (model.weight < before).all()


def schedule(kind, name):
    key = "learning_rate_scheduler" if kind is LearningRateScheduler else "momentum_scheduler"
    return pytest.param({f"trainer.{key}": {"type": name, **REQUIRED.get(name, {})}}, id=name)


GROUPS = [[["embedder"], {}], [["^encoder"], {}], [["projection"], {}], [["crf"], {}]]
UNFREEZING = {"type": "slanted_triangular", "gradual_unfreezing": True}


@pytest.mark.parametrize(
    "settings",
    [
        *(
            schedule(kind, name)
            for kind in (LearningRateScheduler, MomentumScheduler)
            for name in kind.list_available()
        ),
        pytest.param(
            {"trainer.learning_rate_scheduler": UNFREEZING, "trainer.optimizer.parameter_groups": GROUPS},
            id="gradual_unfreezing",
        ),
    ],
)
def test_every_scheduler_recovers_to_the_weights_of_an_unbroken_run(settings, tagger_config, tmp_path):
    config = json.loads(tagger_config.read_text())
    config |= {"validation_data_path": config["train_data_path"], "data_loader": {"batch_size": 4}}
    config["trainer"] |= {
        "num_epochs": 4,
        "optimizer": {"type": "sgd", "lr": 0.1, "momentum": 0.5},
        "checkpointer": {"keep_most_recent_by_count": None},
    }
    config = with_overrides(config, settings)
    run, killed = tmp_path / "run", tmp_path / "killed"
    train_model(Params(deepcopy(config)), run)
    shutil.copytree(run, killed, ignore=shutil.ignore_patterns("*_e[34]_b0.th"))
    train_model(Params(config), killed, recover=True)
    first, recovered, unbroken = (
        torch.load(folder / f"model_state_e{epoch}_b0.th")
        for folder, epoch in ((run, 2), (killed, 4), (run, 4))
    )
    assert not torch.equal(first["crf.transitions"], unbroken["crf.transitions"])
    torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)


@pytest.mark.parametrize("grad_norm", [0.01, True])
def test_sparse_gradients_have_a_norm(grad_norm, tagger_config, tmp_path):
    def trained(sparse):
        settings = {
            "model.text_field_embedder.token_embedders.tokens.sparse": sparse,
            "trainer.optimizer": {"type": "sgd", "lr": 1.0},
            "trainer.grad_norm": grad_norm,
            "trainer.num_epochs": 1,
            "data_loader.batch_size": 4,
        }
        return train_model_from_file(tagger_config, tmp_path / str(sparse), settings).state_dict()

    torch.testing.assert_close(trained(True), trained(False))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ('{"trainer.cuda_device": 99}', "Experiment specified"),
        ('{"distributed": {"cuda_devices": [98, 99]}}', "distributed.cuda_devices names a GPU"),
        ('{"model.type": "crf_taggre"}', "crf_taggre"),
        ('{"trianer.num_epochs": 1}', "trianer.num_epochs"),
        ('{"trainer.num_epochs": }', "STATIC ERROR"),
        ('{"train_data_path": "nowhere.tsv"}', "nowhere.tsv not found. Check the path."),
    ],
)
def test_a_mistake_in_a_config_is_one_message(overrides, message, tagger_config, tmp_path):
    shown = call("allennlp", "train", tagger_config, "-s", tmp_path, "-o", overrides, status=1).stderr
    assert message in shown.rpartition("error: ")[2] and "Traceback" not in shown


def test_a_fault_in_the_code_keeps_its_traceback(tagger_config, tmp_path, monkeypatch):
    monkeypatch.setattr("allennlp.commands.train.train_model", lambda **_: int("fault"))
    with pytest.raises(ValueError, match="fault"):
        call("allennlp", "train", tagger_config, "-s", tmp_path)


def test_a_tagger_trains_with_loader_processes_and_predicts(tagger_config, tmp_path):
    call("allennlp", "train", tagger_config, "-s", tmp_path / "run", "-o", '{"data_loader.num_workers": 2}')
    inputs = write_jsonl(tmp_path / "in.jsonl", [{"sentence": "dogs sleep"}])
    assert read_jsonl(predict(tmp_path / "run/model.tar.gz", inputs, tmp_path))[0]["tags"] == ["N", "V"]
    assert "metrics.json, 7" in call("allennlp", "print-results", tmp_path, "--keys", "epoch").stdout


def test_our_readers_work_in_loader_processes(tmp_path):
    overrides = {"data_loader.num_workers": 2, "trainer.num_epochs": 1, "dataset_reader.max_instances": 6}
    call("allennlp", "train", EXPERIMENT, "-s", tmp_path, "-o", json.dumps(overrides))
    assert (tmp_path / "model.tar.gz").exists()


def test_build_vocab_and_find_lr(tagger_config, tmp_path):
    call("allennlp", "build-vocab", tagger_config, tmp_path / "vocabulary.tar.gz")
    call("allennlp", "find-lr", tagger_config, "-s", tmp_path / "rates", "--num-batches", 12)
    assert (tmp_path / "vocabulary.tar.gz").stat().st_size and (
        tmp_path / "rates/lr-losses.png"
    ).stat().st_size


def test_diff_and_test_install():
    weights = [f"{ARCHIVES / task}.tar.gz!weights.th" for task in ("propara", "trip")]
    assert "-span_head.weight" in call("allennlp", "diff", *weights).stdout
    call("allennlp", "test-install")
