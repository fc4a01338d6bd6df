"""Start-up, memory and training time of the bundled ProPara model. Run it with `make bench`."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import torch
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import Model
from workloads import (
    DEV,
    ROOT,
    bundled_model,
    duration,
    paper_model,
    procedure,
    seconds,
)

from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.types import Paragraph

ALLENNLP = str(Path(sys.executable).with_name("allennlp"))
TRAINING_PARAGRAPHS = 80
SIZES = ((20, 5), (200, 5), (20, 50), (200, 50))


@torch.no_grad()
def predict(model: Model, paragraphs: Sequence[Paragraph]) -> None:
    # Decoding copies its results to the CPU, so a GPU has finished when this returns.
    model.make_output_human_readable(model(list(paragraphs)))


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, arguments)), check=True, capture_output=True)


def throughput_on_gpu() -> None:
    dev, rates = read_paragraphs(DEV), []
    print(f"\nParagraphs per second on {torch.cuda.get_device_name()}")
    for name, build in (("paper, RoBERTa-large", paper_model), ("bundled", bundled_model)):
        model = build(0)
        predict(model, dev[:1])
        rates.append(len(dev) / seconds(lambda model=model: predict(model, dev), 3))
        print(f"  {name:24}{rates[-1]:8.3f}{rates[-1] / rates[0]:8.1f}x")


def start_up() -> None:
    imports = command(sys.executable, "-c", "import torch; from transformers import DebertaV2Model")
    unseen = ROOT / "fixtures/propara/unseen.jsonl"
    prediction = command(ALLENNLP, "predict", model_path("propara"), unseen)
    baseline, ours = seconds(imports, 3), seconds(prediction, 3)
    print("\nStart-up, in seconds")
    print(f"  {'import torch and DebertaV2Model':40}{baseline:6.1f}")
    print(f"  {'allennlp predict, one paragraph, to exit':40}{ours:6.1f}{ours / baseline:6.2f}x")


def scaling() -> None:
    print("\nSentences  Entities  Seconds  MB above the loaded model")
    for size in SIZES:
        result = subprocess.run([sys.executable, __file__, *map(str, size)], check=True, capture_output=True)
        taken, megabytes = json.loads(result.stdout)
        print(f"{size[0]:9}{size[1]:10}{taken:9.2f}{megabytes:6.0f}")


def measure_one_size(sentences: int, entities: int) -> None:
    """Runs in a process of its own, so that each size starts from the same memory."""
    model, paragraph, process = bundled_model(), procedure(sentences, entities), psutil.Process()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(predict, model, [procedure(1, 1)]).result()
        loaded = peak = process.memory_info().rss
        timing = worker.submit(seconds, lambda: predict(model, [paragraph]), 1)
        while not timing.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    print(json.dumps([timing.result(), (peak - loaded) / 1e6]))


def training() -> None:
    config = ROOT / "training_configs/propara/cpu.jsonnet"
    settings = Params.from_file(config).as_dict(quiet=True)
    share = TRAINING_PARAGRAPHS / len(ProParaReader().paragraphs(settings["train_data_path"]))
    short = {"dataset_reader.max_instances": TRAINING_PARAGRAPHS, "trainer.num_epochs": 2}
    short |= {
        "validation_data_path": None,
        "trainer.patience": None,
        "trainer.cuda_device": -1,
        "trainer.use_amp": False,
    }
    with TemporaryDirectory() as folder:
        command(ALLENNLP, "train", config, "-s", folder, "-o", json.dumps(short))()
        epochs = [json.loads(Path(folder, f"metrics_epoch_{epoch}.json").read_text()) for epoch in (0, 1)]
    first, both = (duration(epoch["training_duration"]) for epoch in epochs)
    first, later = first / share / 60, (both - first) / share / 60
    most = settings["trainer"]["num_epochs"]
    print(f"\nTraining cpu.jsonnet on the CPU, from two epochs of {TRAINING_PARAGRAPHS} paragraphs")
    print(f"  projected minutes: {first:.1f} for the first epoch, and {later:.1f} for each later one")
    print(f"  projected minutes for all {most} epochs: {first + later * (most - 1):.0f}")
    print(f"  peak memory of the short run: {epochs[1]['peak_worker_0_memory_MB']:.0f} MB")


def main() -> None:
    if not DEV.exists():
        sys.exit(f"error: {DEV} is missing. Run `cgli data propara`.")
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {os.cpu_count()} cores")
    if torch.cuda.is_available():
        throughput_on_gpu()
    start_up()
    scaling()
    training()


if __name__ == "__main__":
    import_plugins()
    torch.manual_seed(0)
    if len(sys.argv) > 1:
        measure_one_size(*map(int, sys.argv[1:]))
    else:
        main()
