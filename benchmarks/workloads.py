"""The texts and the baseline that the benchmarks use."""

import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive
from transformers import AutoConfig

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.model import Cgli
from cgli_allennlp.propara.types import Entity, Paragraph

ROOT = Path(__file__).parent.parent
DEV = data_folder() / "propara/grids.v1.dev.tsv"
TOKENIZER = "FacebookAI/roberta-base"

_ROBERTA_LARGE = {
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_attention_heads": 16,
    "num_hidden_layers": 24,
}


def bundled_model(device: int = -1) -> Model:
    return load_archive(model_path("propara"), cuda_device=device).model.eval()


def save_roberta_config(folder: str, large: bool) -> None:
    AutoConfig.from_pretrained(TOKENIZER, **(_ROBERTA_LARGE if large else {})).save_pretrained(folder)


def random_roberta(large: bool) -> Transformer:
    """Random weights take as long to run as trained ones."""
    with TemporaryDirectory() as folder:
        save_roberta_config(folder, large)
        return Transformer(folder, load_weights=False, tokenizer_name=TOKENIZER)


def paper_model(device: int) -> Model:
    model = Cgli(Vocabulary(), random_roberta(large=True))
    return model.to(torch.device("cpu" if device < 0 else device)).eval()


def procedure(sentences: int, entities: int) -> Paragraph:
    """Dev paragraphs end to end, with as many of their entities as asked for."""
    dev = read_paragraphs(DEV)
    text = islice(cycle(sentence for one in dev for sentence in one.sentences), sentences)
    names = dict.fromkeys(entity.name for one in dev for entity in one.entities)
    return Paragraph("long", tuple(text), tuple(map(Entity, islice(names, entities))))


def seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(repeats))


def duration(text: str) -> float:
    """The seconds in one of the trainer's durations."""
    hours, minutes, rest = map(float, text.split(":"))
    return 3600 * hours + 60 * minutes + rest
