"""`CGLI_DEVICE`, in commands, in configs and on Ray."""

import os

import pytest
import torch
from allennlp.common import Params

from cgli_allennlp import Analyzer
from cgli_allennlp.host.gpu import usable_device
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.devices import default_device
from cgli_allennlp.serving import cluster
from tests.support import CPU, ROOT, TINY_MODELS, TINY_OPTIONS, call

RAIN = ROOT / "samples/rain.txt"
NAMES = {"cpu": -1, " CPU ": -1, "-1": -1, "cuda": 0, "0": 0, "cuda:0": 0, "cuda:1": 1, "1": 1}


def with_gpus(monkeypatch, count, device):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setenv("CGLI_DEVICE", device)


@pytest.mark.parametrize(("name", "number"), NAMES.items())
def test_commands_and_configs_take_the_same_names(name, number, monkeypatch):
    with_gpus(monkeypatch, 2, name)
    assert default_device() == number
    assert Params.from_file(CPU)["trainer"]["cuda_device"] == number


@pytest.mark.parametrize(
    ("count", "name", "message"),
    [
        (0, "gpu", 'CGLI_DEVICE is "gpu". Set it to cpu, cuda or cuda:N'),
        (0, "cuda:-1", 'CGLI_DEVICE is "cuda:-1"'),
        (0, "cuda", "or set CGLI_DEVICE=cpu."),
        (2, "cuda:2", "asks for GPU 2, but this machine's last is GPU 1."),
    ],
)
@pytest.mark.parametrize("command", [["analyze"], ["check"], ["analyze", "--ray"]], ids=" ".join)
def test_a_wrong_device_gets_one_message(command, count, name, message, monkeypatch):
    with_gpus(monkeypatch, count, name)
    (line,) = call("cgli", command[0], RAIN, *command[1:], status=2).stderr.splitlines()
    assert message in line


def test_a_missing_gpu_is_named_as_python_chose_it(monkeypatch):
    with_gpus(monkeypatch, 0, "cpu")
    assert "What happens" in call("cgli", "analyze", RAIN, *TINY_OPTIONS).stdout
    with pytest.raises(InputError, match="or set cuda_device=-1"):
        Analyzer(**TINY_MODELS, cuda_device=0).analyze("Boil the leek.")


@pytest.mark.parametrize(("name", "pool"), [("", (2, 1)), ("cuda", (2, 1)), ("cpu", (8, 0)), ("-1", (8, 0))])
def test_rays_workers_take_gpus_unless_the_cpu_is_chosen(name, pool, monkeypatch):
    monkeypatch.setenv("CGLI_DEVICE", name)
    monkeypatch.setattr(cluster, "_device_of_a_worker", lambda: 0)
    assert cluster._pool({"CPU": 8, "GPU": 2, "memory": 2**40}) == pool


def test_rays_workers_leave_gpus_that_their_torch_cannot_use(monkeypatch):
    monkeypatch.setenv("CGLI_DEVICE", "")
    monkeypatch.setattr(cluster, "_device_of_a_worker", lambda: -1)
    assert cluster._pool({"CPU": 8, "GPU": 1, "memory": 2**36}) == (8, 0)


def test_a_gpu_that_torch_cannot_use_is_not_the_default(monkeypatch, caplog):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setenv("CGLI_DEVICE", "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    usable_device.cache_clear()
    try:
        assert default_device() == Params.from_file(CPU)["trainer"]["cuda_device"] == -1
    finally:
        usable_device.cache_clear()
    assert caplog.text.count("no kernel image") == 1


def test_a_running_cluster_with_no_gpu_is_refused(monkeypatch):
    monkeypatch.setenv("CGLI_DEVICE", "cuda")
    with pytest.raises(InputError, match="the Ray cluster has none"):
        cluster._pool({"CPU": 8, "memory": 2**40})


@pytest.mark.parametrize(
    ("name", "visible", "left"), [("cuda:1", "4,7", "7"), ("1", "", "1"), ("cuda", "4,7", "4,7")]
)
def test_a_local_cluster_sees_only_a_numbered_gpu(name, visible, left, monkeypatch):
    with_gpus(monkeypatch, 2, name)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    cluster._offer_chosen_gpus(cluster.LOCAL)
    assert os.environ["CUDA_VISIBLE_DEVICES"] == left
