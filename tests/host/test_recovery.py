"""Training is stopped at each of its writes, and goes on to the weights of an unbroken run."""

import shutil

import pytest
import torch

from tests.support import CONFIGS, train_fixture

# Dropout, shuffling, a schedule and a moving average all have state to recover.
SETTINGS = {
    "model.encoder.frozen_layers": 1,
    "trainer.num_epochs": 3,
    "dataset_reader.max_instances": 4,
    "validation_dataset_reader.max_instances": 1,
    "trainer.validation_metric": "-loss",
}


def train(folder, extra, **options):
    train_fixture("trip", folder, SETTINGS | extra, CONFIGS / "trip/cpu.jsonnet", **options)
    return torch.load(folder / "best.th")


@pytest.mark.parametrize(
    "extra",
    [
        {"trainer.moving_average": {"type": "exponential", "decay": 0.9}},
        {"trainer.patience": 1, "trainer.validation_metric": "+loss"},
    ],
    ids=["moving average", "early stop"],
)
def test_a_kill_in_the_middle_of_any_write(extra, tmp_path, monkeypatch):
    save, kills = torch.save, []

    def save_and_keep_the_moment(value, file):
        # A copy of the folder now is what a kill would leave: no handler has run.
        file.write(b"half a file")
        file.flush()
        kills.append(shutil.copytree(tmp_path / "run", tmp_path / f"killed-{len(kills)}"))
        file.seek(0)
        save(value, file)

    with monkeypatch.context() as patched:
        patched.setattr(torch, "save", save_and_keep_the_moment)
        unbroken = train(tmp_path / "run", extra)
    kills.append(shutil.copytree(tmp_path / "run", tmp_path / "killed-last"))
    assert len(kills) >= 5
    for folder in kills[1:]:
        recovered = train(folder, extra, recover=True)
        assert all(torch.equal(weight, recovered[name]) for name, weight in unbroken.items()), folder.name
        assert not list(folder.glob(".*.partial"))
