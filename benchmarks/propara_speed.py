"""The bundled ProPara model's speed against the paper's, on all the training paragraphs and one core."""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import torch
from tqdm import tqdm
from workloads import ROOT, random_roberta

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats import read_paragraphs

TRAIN = data_folder() / "propara/grids.v1.train.tsv"


def command_seconds(path: Path, *options: str) -> float:
    """Returns the CPU time of `allennlp predict`, which other work on the machine changes little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("allennlp"), "predict", model_path("propara"), path]
        command += ["--use-dataset-reader", "--silent", "--output-file", Path(folder, "out.jsonl"), *options]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@torch.no_grad()
def paper_seconds(sample_size: int) -> float:
    """Times RoBERTa-large's passes alone, with one batch for each entity, and scales them by word pieces."""
    transformer, shapes = random_roberta(large=True).eval(), []
    for paragraph in read_paragraphs(TRAIN):
        text = transformer.piece_ids(" ".join(paragraph.sentences))
        for entity in paragraph.entities:
            pair = transformer.pair(transformer.piece_ids(f"where is {entity.name}"), text)
            shapes.append(torch.Size([len(paragraph.sentences) + 1, len(pair.ids)]))
    sample = Random(13).sample(shapes, min(sample_size, len(shapes)))
    transformer.network(torch.full((1, 8), 5))
    start = time.process_time()
    for shape in tqdm(sample, desc="RoBERTa-large"):
        transformer.network(torch.full(shape, 5))
    taken = time.process_time() - start
    return taken * sum(shape.numel() for shape in shapes) / sum(shape.numel() for shape in sample)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=10, help="How many to time for the paper's model.")
    arguments = parser.parse_args()
    if not TRAIN.exists():
        sys.exit(f"error: {TRAIN} is missing. Run `cgli data propara`.")
    torch.set_num_threads(1)
    paper = paper_seconds(arguments.entities)
    print(f"{'The paper, projected':24}{paper:8.0f} s")
    start_up = command_seconds(ROOT / "fixtures/propara/unseen.jsonl")
    print(f"{'Start-up':24}{start_up:8.1f} s")
    settings = {"Bundled": (), "Bundled, without int8": ("--predictor-args", '{"int8": false}')}
    for name, options in settings.items():
        ours = command_seconds(TRAIN, *options) - start_up
        print(f"{name:24}{ours:8.1f} s{paper / ours:8.0f}x")


if __name__ == "__main__":
    main()
