import json

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.models import load_archive
from allennlp.training import GradientDescentTrainer

from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.tags import Tag
from cgli_allennlp.text.passage import Passage
from tests.support import (
    CPU,
    DEV,
    EXPERIMENT,
    TINY_LAYERS,
    TRAIN,
    build_model,
    call,
    read_jsonl,
    run,
    train,
    write_jsonl,
)

ONE_EPOCH = {"trainer.num_epochs": 1}
ENCODERS = [(EXPERIMENT, {}), (CPU, TINY_LAYERS)]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def test_each_view_marks_past_current_and_future():
    encoder, marks = build_model(overrides={"model.encoder.initial_timestep": "future"}).encoder, []
    encoder.timestep_embedding.register_forward_hook(lambda _, inputs, __: marks.append(inputs[0].tolist()))
    encoder(Passage(("the", "the"), ("1",)))
    question = [0] * (len(marks[0][0]) - 3)
    assert marks == [[[*question, 3, 3, 0], [*question, 2, 3, 0], [*question, 1, 2, 0]]]


def test_the_prior_comes_from_the_training_data_alone(tmp_path):
    def grid(*rows):
        return [
            {
                "para_id": "1",
                "sentence_texts": ["A.", "B."],
                "participants": ["a"] * len(rows),
                "states": rows,
            }
        ]

    training = write_jsonl(tmp_path / "train.jsonl", grid(["-", "?", "?"], ["-", "?", "-"], ["?", "?", "?"]))
    dev = write_jsonl(tmp_path / "dev.jsonl", grid(["?", "-", "?"]))
    paths = {"train_data_path": str(training), "validation_data_path": str(dev)}
    train(tmp_path / "run", overrides=paths | ONE_EPOCH | {"trainer.optimizer.lr": 0})
    start, between, end = load_archive(tmp_path / "run/model.tar.gz").model.crf.constrained_transitions()
    assert start.exp().tolist() == pytest.approx([0, 2 / 3, 1 / 3, 0, 0, 0])
    assert between[Tag.CREATE].exp().tolist() == pytest.approx([0, 0, 1 / 2, 0, 1 / 2, 0])
    assert end.exp().tolist() == pytest.approx([0, 0, 2 / 3, 0, 1, 0])
    assert metrics(tmp_path / "run")["validation_impossible_sequences"] == 1
    assert 0 < metrics(tmp_path / "run")["validation_loss"] < 20


def test_the_model_can_learn_a_grid(tmp_path):
    data = str(write_jsonl(tmp_path / "one.jsonl", read_jsonl(TRAIN)[:1]))
    quiet = {"trainer.checkpointer": None, "trainer.num_epochs": 100, "trainer.optimizer.lr": 0.01}
    train(tmp_path / "run", overrides={"train_data_path": data, "validation_data_path": data} | quiet)
    assert metrics(tmp_path / "run")["best_validation_f1"] == 1


def test_the_checkpoint_is_chosen_by_the_official_score(archive, tmp_path):
    epochs = [
        json.loads(path.read_text())["validation_f1"] for path in archive.parent.glob("metrics_epoch_*")
    ]
    output = tmp_path / "dev.jsonl"
    call("allennlp", "predict", archive, DEV, "--use-dataset-reader", "--output-file", output, "--silent")
    assert json.loads(run("cgli", "score", "propara", output, DEV, "--json").stdout)["f1"] == max(epochs)
    call("allennlp", "evaluate", archive, DEV, "--output-file", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["f1"] == max(epochs)


def test_validation_split_by_entity_scores_whole_paragraphs(tmp_path):
    for name, size in (("whole", None), ("split", 1)):
        train(
            tmp_path / name, overrides=ONE_EPOCH | {"validation_dataset_reader.entities_per_instance": size}
        )
    assert metrics(tmp_path / "whole")["validation_f1"] == metrics(tmp_path / "split")["validation_f1"]


def test_recovery_keeps_the_learned_transitions(tmp_path, monkeypatch):
    train_epoch, at_start = GradientDescentTrainer._train_epoch, []

    def interrupt_once(trainer, epoch):
        if epoch == 1:
            at_start.append(trainer.model.crf.transitions.detach().clone())
            if len(at_start) == 1:
                raise KeyboardInterrupt
        return train_epoch(trainer, epoch)

    monkeypatch.setattr(GradientDescentTrainer, "_train_epoch", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path)
    train(tmp_path, recover=True)
    assert torch.equal(*at_start)


def test_training_without_the_counter_says_so(tmp_path):
    with pytest.raises(ConfigurationError, match="count_transitions"):
        train(tmp_path, overrides={"trainer.callbacks": []})


def test_training_on_unlabelled_paragraphs_says_so(tmp_path):
    with pytest.raises(ConfigurationError, match='paragraph "cheese" has no "states"'):
        train(tmp_path, overrides={"train_data_path": str(TRAIN.with_name("unseen.jsonl"))})


@pytest.mark.parametrize(("config", "overrides"), ENCODERS)
def test_half_precision_gives_a_finite_loss_and_gradients(config, overrides):
    model, batch = build_model(config, overrides), Batch(ProParaReader().read(DEV)).as_tensor_dict()
    # Not every CPU has oneDNN's half-precision LSTM.
    with torch.backends.mkldnn.flags(enabled=False):
        exact = model(**batch)["loss"]
        with torch.autocast("cpu", torch.float16):
            loss = model(**batch)["loss"]
        loss.backward()
    assert loss.item() == pytest.approx(exact.item(), rel=0.01)
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)
