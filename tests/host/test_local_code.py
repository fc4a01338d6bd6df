"""`cgli` runs code from the current folder only where the user names it."""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
import torch

from cgli_allennlp.plugin.toolkit import load_plugins, toolkit
from tests.support import ARCHIVES, DEV, EXPERIMENT, call, run


@pytest.fixture
def folder(tmp_path):
    """Each of its modules leaves a file when it runs."""
    for name in ("listed", "named", "allennlp_server", "allennlp_semparse", "checklist"):
        plant(tmp_path, name)
    (tmp_path / ".allennlp_plugins").write_text("listed\n")
    return tmp_path


def plant(folder, name):
    (folder / f"{name}.py").write_text(f"open({str(folder / name)!r} + '.ran', 'w').close()")


def ran(folder):
    return {path.stem for path in folder.glob("*.ran")}


def test_checking_a_folder_runs_nothing_in_it(folder):
    plant(folder, "allennlp_models")
    (folder / "soup.txt").write_text("1. Chop the leek.\n2. Boil the leek.\n")
    run(
        "cgli",
        "check",
        "soup.txt",
        "--select",
        "unused-supply",
        "--flow-model",
        ARCHIVES / "flow.tar.gz",
        cwd=folder,
    )
    assert not ran(folder)


def test_only_a_named_package_opens_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    load_plugins(["json"])
    assert not ran(folder) and str(folder) not in sys.path
    load_plugins(["named"])
    del sys.modules["named"]
    assert ran(folder) == {"named"}


def test_a_worker_process_imports_nothing_from_the_folder(folder, monkeypatch):
    plant(folder, "signal")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    with toolkit(), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(os.getcwd).result() == str(folder)
    assert not ran(folder)


@pytest.mark.skipif(torch.cuda.is_available(), reason="autograd does not survive a fork beside a GPU")
@pytest.mark.parametrize("package", [None, "named"])
def test_distributed_workers_import_only_named_packages(package, folder, monkeypatch):
    def fork_without_the_package(*arguments, **options):
        sys.modules.pop("named", None)
        (folder / "named.ran").unlink(missing_ok=True)
        torch.multiprocessing.start_processes(*arguments, start_method="fork", **options)

    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    monkeypatch.setattr("torch.multiprocessing.spawn", fork_without_the_package)
    overrides = {
        "distributed": {"cuda_devices": [-1, -1]},
        "trainer.num_epochs": 1,
        "train_data_path": str(DEV),
    }
    options = ["--include-package", package] if package else []
    call("cgli", "seeds", EXPERIMENT, "-s", "runs", "--seeds", 1, "-o", json.dumps(overrides), *options)
    assert ran(folder) == {package} - {None}


def test_the_toolkits_own_commands_still_read_the_plugins_file(folder):
    overrides = json.dumps({"validation_data_path": None})
    run("allennlp", "train", EXPERIMENT, "-s", "run", "--dry-run", "-o", overrides, cwd=folder)
    assert "listed" in ran(folder)
