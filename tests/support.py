"""Paths, and the real commands as functions."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
CONFIGS = ROOT / "training_configs"
TINY = str(FIXTURES / "tiny_transformer")
EXPERIMENT = FIXTURES / "propara/experiment.jsonnet"
CPU = CONFIGS / "propara/cpu.jsonnet"
TINY_LAYERS = {"model.encoder.layers": 2, "model.encoder.frozen_layers": 1, "model.encoder.entity_layers": 1}
TRAIN = FIXTURES / "propara/train.jsonl"
DEV = FIXTURES / "propara/dev.jsonl"
SHARED = Path(os.environ.get("CGLI_SHARED", ROOT.parent / "shared")).resolve()

TINY_OVERRIDES = {
    "model.transformer": {"name": TINY, "load_weights": False},
    "train_data_path": str(TRAIN),
    "validation_data_path": str(DEV),
}


def run(program, *arguments, status=0, cwd=None, env=None):
    result = subprocess.run(
        [Path(sys.executable).with_name(program), *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, "COLUMNS": "120", **(env or {})},
        check=False,
    )
    assert result.returncode == status, result.stderr[-3000:]
    return result


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line]


def paragraph(rows, identifier="1"):
    """A paragraph from {name: "state,state,..."}."""
    from cgli_allennlp.propara.types import Entity, Paragraph

    entities = tuple(Entity.from_states(name, tuple(states.split(","))) for name, states in rows.items())
    return Paragraph(identifier, ("A step.",) * len(entities[0].changes), entities)


def build_model(config=EXPERIMENT, overrides=None):
    """A config's model on the tiny transformer, untrained, with the same weights every time."""
    import torch
    from allennlp.common import Params
    from allennlp.data import Vocabulary
    from allennlp.models import Model

    torch.manual_seed(0)
    params = Params.from_file(config, TINY_OVERRIDES | (overrides or {}))
    return Model.from_params(params["model"], vocab=Vocabulary()).eval()


def train(folder, config=EXPERIMENT, overrides=None, **options):
    from allennlp.commands.train import train_model_from_file

    return train_model_from_file(config, folder, TINY_OVERRIDES | (overrides or {}), **options)
