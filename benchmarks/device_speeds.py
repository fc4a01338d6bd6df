"""How fast each task trains and predicts on the CPU and on a GPU. It needs no network and no data set.

The networks have a base model's size and random weights, and read the fixtures. So the figures compare the
devices, and do not say what a run on real data takes: gpu_training.py does that.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from allennlp.data import DatasetReader
from transformers import AutoConfig
from workloads import ROOT

from cgli_allennlp.plugin.toolkit import load_plugins

FIXTURES = ROOT / "fixtures"
# The tiny network that each task's fixture config names.
NETWORKS = {
    "propara": "tiny_transformer",
    "trip": "tiny_transformer",
    "implicit_references": "tiny_language_model",
    "flow": "tiny_transformer",
}
BASE_SIZES = {
    "tiny_transformer": {
        "hidden_size": 768,
        "intermediate_size": 3072,
        "num_attention_heads": 12,
        "num_hidden_layers": 12,
    },
    "tiny_language_model": {"n_embd": 768, "n_head": 12, "n_layer": 12},
}
DEVICES = {"CPU": (-1, False), "GPU": (0, False), "GPU, mixed": (0, True)}
INSTANCES = 4


def speeds(task: str, device: int, use_amp: bool, folder: Path, is_tiny: bool = False) -> tuple[float, float]:
    """Returns the instances that are trained on and predicted in a second, once the device is warm."""
    tiny = FIXTURES / NETWORKS[task]
    AutoConfig.from_pretrained(tiny, **({} if is_tiny else BASE_SIZES[tiny.name])).save_pretrained(folder)
    overrides = {
        "model.transformer": {"name": str(folder), "load_weights": False, "tokenizer_name": str(tiny)},
        "dataset_reader.max_instances": INSTANCES,
        "validation_data_path": None,
        "trainer.num_epochs": 2,
        "trainer.optimizer.lr": 1e-5,
        "trainer.checkpointer": None,
        "trainer.cuda_device": device,
        "trainer.use_amp": use_amp,
    }
    config = Params.from_file(FIXTURES / task / "experiment.jsonnet", overrides)
    instances = list(
        DatasetReader.from_params(config["dataset_reader"].duplicate()).read(config["train_data_path"])
    )
    prepare_environment(config)
    run = TrainModel.from_params(config, serialization_dir=str(folder), local_rank=0)
    run.trainer._serialization_dir, times = None, []
    train_epoch = run.trainer._train_epoch
    run.trainer._train_epoch = lambda epoch: timed(lambda: train_epoch(epoch), times)
    run.run()
    run.model.eval()
    for _ in range(2):
        with torch.autocast("cuda", enabled=use_amp):
            timed(lambda: run.model.forward_on_instances(instances), times)
    return len(instances) / times[1], len(instances) / times[3]


def timed(work, times: list[float]):
    start, result = time.perf_counter(), work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    times.append(time.perf_counter() - start)
    return result


if __name__ == "__main__":
    os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    load_plugins()
    rows = []
    for name in NETWORKS:
        for label, hardware in DEVICES.items():
            with TemporaryDirectory() as temporary:
                training, predicting = speeds(name, *hardware, Path(temporary))
            rows.append(f"  {name:21}{label:12}{training:9.1f}{predicting:12.1f}")
    print(
        f"\nInstances a second, on {torch.cuda.get_device_name()} and {torch.get_num_threads()} CPU threads"
    )
    print(f"  {'':33} Training  Predicting", *rows, sep="\n")
