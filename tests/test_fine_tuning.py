"""Each task's fine_tune.jsonnet, the keys that every model takes, and the CRF's prior on little data."""

import json
import logging
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import prepare_environment
from allennlp.models import load_archive

from cgli_allennlp.host.features import fine_tuning, integration
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.tags import Tag
from tests.support import (
    ARCHIVES,
    CONFIGS,
    CPU,
    FIXTURES,
    ROOT,
    TINY_LAYERS,
    build_model,
    call,
    predict,
    read_jsonl,
    read_metrics,
    train,
    write_jsonl,
)

TASKS = {"propara": "propara", "trip": "trip", "implicit_references": "implicit", "flow": "flow"}
SMOOTHED_IF_NEEDED = {"trainer.callbacks": [{"type": "count_transitions"}]}
UNSMOOTHED = {"trainer.callbacks": [{"type": "count_transitions", "smoothing": 0}]}
QUICK = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 2}


def fine_tune(task, source, folder, overrides=None, **options):
    files = {
        "model.archive_file": str(source),
        "train_data_path": str(FIXTURES / task / "train.jsonl"),
        "validation_data_path": str(FIXTURES / task / "dev.jsonl"),
    }
    config = CONFIGS / task / "fine_tune.jsonnet"
    return train_model_from_file(config, folder, files | QUICK | (overrides or {}), **options)


def distance(first, second):
    """The largest change in any weight."""
    pairs = zip(first.parameters(), second.parameters(), strict=True)
    return max((one - other).abs().max().item() for one, other in pairs)


def log_of(folder):
    return (folder / "out.log").read_text()


def grids(path, *rows):
    sentences = ["Water falls.", "Water runs."]
    return str(
        write_jsonl(path, ({"sentences": sentences, "entities": ["water"], "states": [row]} for row in rows))
    )


@pytest.mark.parametrize("task", TASKS)
def test_the_result_starts_from_its_source_and_outlives_it(task, tmp_path):
    default = Params.from_file(CONFIGS / task / "fine_tune.jsonnet")["model"]["archive_file"]
    assert Path(default) == model_path(TASKS[task])
    source = shutil.copy(ARCHIVES / f"{task}.tar.gz", tmp_path)
    # A head that the archive lacks starts from the run's seed.
    prepare_environment(Params.from_file(CONFIGS / task / "fine_tune.jsonnet"))
    before = load_archive(source).model
    after = fine_tune(task, source, tmp_path / "run", {"trainer.learning_rate_scheduler": None})
    assert 0 < distance(before, after) < 0.002
    assert "source_validation_loss" in read_metrics(tmp_path / "run")
    Path(source).unlink()
    result = shutil.move(tmp_path / "run/model.tar.gz", tmp_path)
    shutil.rmtree(tmp_path / "run")
    unseen = FIXTURES / task / "unseen.jsonl"
    assert len(read_jsonl(predict(result, unseen, tmp_path))) == len(read_jsonl(unseen))


@pytest.mark.parametrize("rate", [0, 1e-3])
def test_the_source_is_validated_first_and_a_run_that_does_no_better_is_warned_of(rate, tmp_path):
    source, data = ARCHIVES / "propara.tar.gz", str(FIXTURES / "propara/dev.jsonl")
    settings = {
        "train_data_path": data,
        "validation_dataset_reader": {"type": "propara"},
        "dataset_reader.max_instances": None,
        "trainer.optimizer": {"type": "sgd", "lr": rate},
        "trainer.learning_rate_scheduler": None,
        "trainer.validation_metric": "-loss",
        "trainer.callbacks": ["validate_source", "tensorboard"],
        "validation_data_loader": {"batch_size": 1},
    }
    call("allennlp", "evaluate", source, data, "--batch-size", 1, "--output-file", tmp_path / "source.json")
    expected, run = json.loads((tmp_path / "source.json").read_text()), tmp_path / "run"
    for recover in (False, True):
        fine_tune("propara", source, run, settings, recover=recover)
        assert read_metrics(run)["source_validation_loss"] == pytest.approx(expected["loss"])
        assert json.loads((run / "metrics_source.json").read_text()) == pytest.approx(expected)
        assert ("No epoch validated better" in log_of(run)) == (not rate)


@pytest.fixture(scope="module")
def tiny_bundle(tiny_bert, tmp_path_factory):
    """It lies in a folder as the bundled models do, beside its own copy of its base."""
    folder = tmp_path_factory.mktemp("models")
    base = shutil.copytree(tiny_bert, folder / "base")
    train(
        folder / "run", CPU, TINY_LAYERS | {"model.transformer": {"name": str(base)}, "trainer.num_epochs": 1}
    )
    call("cgli", "bundle", folder / "run", "-o", folder / "propara/model.tar.gz")
    return folder / "propara/model.tar.gz"


def test_the_tutorials_commands_run(tiny_bundle, tmp_path, monkeypatch):
    models = tiny_bundle.parent.parent
    monkeypatch.setattr(integration, "model_path", lambda task: models / task / "model.tar.gz")
    monkeypatch.chdir(tmp_path)
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    printed = ""
    for line in script.replace("\\\n", "").replace("$(cgli model propara)", str(tiny_bundle)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(*arguments)
        else:
            printed += call(program, *arguments).stdout
    assert "moves" in printed.lower() and "iodine" in printed
    assert distance(load_archive(tiny_bundle).model, load_archive("lab.tar.gz").model) > 0
    assert [entity.name for entity in read_paragraphs(Path("new.xlsx"))[0].entities] == ["starch", "iodine"]


def test_a_bundle_is_fine_tuned_bundled_and_fine_tuned_again(tiny_bundle, tmp_path, request):
    base = tiny_bundle.parent.parent / "base"
    shutil.copy(tiny_bundle, tmp_path / "first.tar.gz")
    changes = {"model.encoder": {"dropout": 0}, "model.window_sentences": 5}
    tuned = fine_tune("propara", tmp_path / "first.tar.gz", tmp_path / "second", changes)
    assert tuned.encoder.matcher.key[0].p == 0
    (tmp_path / "first.tar.gz").unlink()
    call("cgli", "bundle", tmp_path / "second/model.tar.gz", "-o", tmp_path / "second.tar.gz")
    assert distance(tuned, load_archive(tmp_path / "second.tar.gz").model) < 0.005
    with tarfile.open(tmp_path / "second.tar.gz") as bundle:
        settings = json.load(bundle.extractfile("config.json"))["model"]
    assert settings["window_sentences"] == 5 and "first.tar.gz" not in str(settings)
    # A whole archive needs no base, and neither does what comes of it.
    base.rename(tmp_path / "base")
    request.addfinalizer(lambda: (tmp_path / "base").rename(base))
    fine_tune("propara", tmp_path / "second/model.tar.gz", tmp_path / "third")
    fine_tune("propara", tmp_path / "second/model.tar.gz", tmp_path / "third", {}, recover=True)
    assert distance(tuned, load_archive(tmp_path / "third/model.tar.gz").model) < 0.002


def test_a_reader_takes_what_the_sources_reader_shares_with_its_model(tmp_path):
    source = {key: {"type": "trip", "attributes": ["wet"]} for key in ("dataset_reader", "model")}
    source["model"]["type"], source["dataset_reader"]["augment"] = "cgli_story", ["reorder"]
    (tmp_path / "config.json").write_text(json.dumps(source))
    config = {"dataset_reader": "trip", "model": {"type": "from_archive", "archive_file": str(tmp_path)}}
    assert fine_tuning.spelt_out(config)["dataset_reader"] == {"type": "trip", "attributes": ["wet"]}


def test_settings_that_do_not_fit_the_source_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"do not fit its model.*adds, removes or resizes a weight"):
        fine_tune("propara", ARCHIVES / "propara.tar.gz", tmp_path, {"model.use_crf": False})


def test_force_never_deletes_the_source(tmp_path):
    source = shutil.copy(ARCHIVES / "propara.tar.gz", tmp_path)
    with pytest.raises(InputError, match="--force would delete it"):
        fine_tune("propara", source, tmp_path, force=True)
    assert Path(source).exists()


@pytest.mark.parametrize("task", TASKS)
def test_every_model_takes_an_initializer_and_a_regularizer(task):
    config = FIXTURES / task / "experiment.jsonnet"
    model = build_model(
        config,
        {
            "model.transformer": Params.from_file(config).as_dict(quiet=True)["model"]["transformer"],
            "model.initializer": {"regexes": [["bias$", {"type": "constant", "val": 2}]]},
            "model.regularizer": {"regexes": [["bias$", {"type": "l1", "alpha": 0.5}]]},
        },
    )
    biases = [weight for name, weight in model.named_parameters() if name.endswith("bias")]
    assert model.get_regularization_penalty() == sum(one.numel() for one in biases if one.requires_grad) > 0


def test_an_initializer_follows_the_source_and_is_not_run_on_loading(tmp_path):
    keys = {
        "model.initializer": {"regexes": [["span_head.bias", {"type": "constant", "val": 7}]]},
        "model.regularizer": {"regexes": [["span_head.bias", {"type": "l1", "alpha": 1}]]},
        "trainer.learning_rate_scheduler": None,
    }
    fine_tune("propara", ARCHIVES / "propara.tar.gz", tmp_path, keys)
    assert read_metrics(tmp_path)["training_reg_loss"] == pytest.approx(14)
    assert all(6.99 < bias < 7 for bias in load_archive(tmp_path / "model.tar.gz").model.span_head.bias)


def test_a_prior_from_little_data_is_warned_of_or_smoothed(tmp_path):
    files = {
        "train_data_path": grids(tmp_path / "train.jsonl", ["?", "?", "?"], ["-", "?", "?"]),
        "validation_data_path": grids(tmp_path / "dev.jsonl", ["?", "?", "?"], ["?", "?", "-"]),
    }
    train(tmp_path / "plain", overrides=QUICK | files)
    assert "forbids 1 of the 2 sequences of actions in the validation data" in log_of(tmp_path / "plain")
    train(tmp_path / "alone", overrides=QUICK | files | {"validation_data_path": None})
    assert "comes from little data: 2 of the 2 sequences" in log_of(tmp_path / "alone")
    crf = train(tmp_path / "smooth", overrides=QUICK | files | SMOOTHED_IF_NEEDED).crf
    assert "CRF's prior" not in log_of(tmp_path / "smooth")
    assert read_metrics(tmp_path / "smooth")["best_validation_impossible_sequences"] == 0
    senseless = [[Tag.CREATE, Tag.CREATE], [Tag.DESTROY, Tag.MOVE], [Tag.ALREADY_DESTROYED]]
    assert crf.count_forbidden(senseless) == 3

    source, files["train_data_path"] = tmp_path / "plain/model.tar.gz", files["validation_data_path"]
    kept = fine_tune("propara", source, tmp_path / "kept", files | UNSMOOTHED).crf
    assert torch.equal(kept._constraint_mask, load_archive(source).model.crf._constraint_mask)
    assert "forbids 1 of the 2 sequences of actions in the training data" in log_of(tmp_path / "kept")
    lifted = fine_tune("propara", source, tmp_path / "lifted", files).crf
    assert (kept.count_forbidden([[Tag.EXIST, Tag.DESTROY]]), lifted.count_forbidden([[2, 4]])) == (1, 0)


def test_a_prior_from_enough_data_keeps_its_bans(tmp_path):
    rows = [["?", "?", "?"], ["-", "?", "?"]] * 2
    files = {"train_data_path": grids(tmp_path / "train.jsonl", *rows), "dataset_reader.max_instances": 4}
    crf = train(tmp_path / "run", overrides=QUICK | files | SMOOTHED_IF_NEEDED).crf
    assert crf.count_forbidden([[Tag.EXIST, Tag.DESTROY]]) == 1


def test_training_with_no_prior_is_refused(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        build_model().require_priors()
    assert 'Add "count_transitions"' in caplog.text
    with pytest.raises(ConfigurationError, match='Add "count_transitions"'):
        train(tmp_path, overrides=QUICK | {"trainer.callbacks": []})
