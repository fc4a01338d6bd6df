"""The ways in which a config may name its training data."""

import pytest
from allennlp.common import Params
from allennlp.data import DatasetReader

from tests.support import FIXTURES, read_metrics, train_fixture, write_jsonl

TASKS = ["propara", "trip", "implicit_references"]
QUICK = {"trainer.num_epochs": 1, "validation_data_path": None, "trainer.checkpointer": None}


def files(task):
    config = Params.from_file(FIXTURES / task / "experiment.jsonnet")
    return config["train_data_path"], config["validation_data_path"]


@pytest.mark.parametrize("task", TASKS)
def test_a_list_of_files_is_read_in_turn(task):
    def read(path):
        return [next(iter(one.fields.values())).metadata for one in DatasetReader.by_name(task)().read(path)]

    first, second = files(task)
    assert read([first, second]) == read(first) + read(second)


@pytest.mark.parametrize("task", TASKS)
def test_the_interleaving_reader_trains(task, tmp_path):
    readers = {name: {"type": task, "max_instances": 1} for name in "ab"}
    settings = {
        "dataset_reader": {"type": "interleaving", "readers": readers},
        "train_data_path": dict(zip("ab", files(task), strict=True)),
    }
    train_fixture(task, tmp_path, QUICK | settings)
    assert read_metrics(tmp_path)["training_loss"] > 0


@pytest.mark.parametrize("plausible_only", [False, True])
def test_stories_with_no_verdicts_teach_their_states(plausible_only, tmp_path):
    box = {"name": "box", "preconditions": [{"open": "closed"}, {}], "effects": [{"open": "open"}, {}]}
    story = {"id": 1, "sentences": ["Ada opened the box.", "Ada left."], "entities": [box]}
    path = str(write_jsonl(tmp_path / "states.jsonl", [story]))
    settings = {"train_data_path": path, "validation_data_path": path, "model.use_crf": False}
    settings |= {"dataset_reader.plausible_only": plausible_only, "trainer.validation_metric": "-loss"}
    train_fixture("trip", tmp_path / "run", QUICK | settings | {"trainer.num_epochs": 3})
    metrics = read_metrics(tmp_path / "run")
    assert metrics["best_epoch"] > 0 and "validation_effect_f1" in metrics


def test_a_config_that_still_has_augment_loads(caplog):
    assert DatasetReader.from_params(Params({"type": "trip", "augment": ["reorder"]}))
    assert '"augment" has no effect' in caplog.text
