"""Training is stopped at each of its writes, and goes on to the weights of an unbroken run."""

import os
import shutil
from subprocess import DEVNULL

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from cgli_allennlp.io.atomic import PARTIAL_FILES
from tests.support import CONFIGS, EXPERIMENT, call, start, train_fixture, wait_for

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
    fsync, kills = os.fsync, {}

    def keep_the_moment(descriptor):
        # A copy of the folder now is what a kill would leave: no handler has run.
        (partial,) = (tmp_path / "run").rglob(PARTIAL_FILES)
        name = partial.relative_to(tmp_path / "run")
        # Each epoch's weights count, and of the other files one in each folder.
        moment = len(kills) if ".th." in partial.name else name.parent
        if moment not in kills:
            kills[moment] = shutil.copytree(tmp_path / "run", tmp_path / f"killed-{len(kills)}")
            (kills[moment] / name).write_bytes(b"half a file")
        fsync(descriptor)

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", keep_the_moment)
        unbroken = train(tmp_path / "run", extra)
    assert len(kills) >= 7
    for folder in [*kills.values(), shutil.copytree(tmp_path / "run", tmp_path / "killed-last")]:
        recovered = train(folder, extra, recover=True)
        # The frozen layers' outputs are cached again, in other batches, which round differently.
        torch.testing.assert_close(recovered, unbroken, rtol=1e-5, atol=1e-6)
        assert not list(folder.rglob(PARTIAL_FILES))


def test_the_real_command_after_a_real_kill(tmp_path):
    arguments = ["train", EXPERIMENT, "-o", '{"trainer.num_epochs": 6}', "-s"]
    with start("allennlp", *arguments, tmp_path / "killed", stdout=DEVNULL, stderr=DEVNULL) as process:
        wait_for(lambda: list(tmp_path.glob("killed/training_state_e*.th")), process)
        process.kill()
    assert not (tmp_path / "killed/metrics.json").exists()
    call("allennlp", *arguments, tmp_path / "killed", "--recover")
    call("allennlp", *arguments, tmp_path / "unbroken")
    for name in ("best.th", "model_state_e6_b0.th"):
        recovered, unbroken = (torch.load(tmp_path / folder / name) for folder in ("killed", "unbroken"))
        torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)


def test_a_folder_that_is_no_run_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigurationError, match="wrong directory"):
        train(tmp_path, {}, recover=True)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
