"""What the papers' RoBERTa-large configs cost on a GPU, projected from a short run with random weights."""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader
from workloads import ROOT, TOKENIZER, duration, save_roberta_config

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.plugin.toolkit import load_plugins

INSTANCES = 200
# Any labelled file gives the cost of an instance, and TRIP's dev is smaller than its train.
DATA = {"propara": "propara/grids.v1.train.tsv", "trip": "trip/dev.json"}


def measure(task: str, folder: Path) -> None:
    data = str(data_folder() / DATA[task])
    overrides = {
        "model.transformer": {"name": str(folder), "load_weights": False, "tokenizer_name": TOKENIZER},
        "train_data_path": data,
        "validation_data_path": None,
        "trainer.checkpointer": None,
    }
    config = Params.from_file(ROOT / f"training_configs/{task}/paper.jsonnet", overrides)
    total = sum(1 for _ in DatasetReader.from_params(config["dataset_reader"].duplicate()).read(data))
    config["dataset_reader"]["max_instances"], config["trainer"]["num_epochs"] = INSTANCES, 2
    torch.cuda.reset_peak_memory_stats()
    train_model(config, folder / task)
    first, both = (
        duration(json.loads((folder / task / f"metrics_epoch_{epoch}.json").read_text())["training_duration"])
        for epoch in (0, 1)
    )
    rate, peak = INSTANCES / (both - first), torch.cuda.max_memory_allocated() / 1e9
    print(f"  {task:10}{rate:10.1f}{total:11}{total / rate / 60:9.1f}{peak:9.1f}")


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("\nThere is no GPU, so training on one is not measured.")
        sys.exit()
    os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    load_plugins()
    print(f"\nTraining paper.jsonnet on {torch.cuda.get_device_name()}")
    print(f"  {'':10}Per second  Instances  Minutes  Peak GB")
    for name in DATA:
        with TemporaryDirectory() as temporary:
            save_roberta_config(temporary, large=True)
            measure(name, Path(temporary))
