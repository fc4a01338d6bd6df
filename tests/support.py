"""Paths, and the real commands as functions."""

import io
import json
import logging
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from unittest import mock

import pytest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
CONFIGS = ROOT / "training_configs"
TINY = str(FIXTURES / "tiny_transformer")
EXPERIMENT = FIXTURES / "propara/experiment.jsonnet"
CPU = CONFIGS / "propara/cpu.jsonnet"
TINY_LAYERS = {"model.encoder.layers": 2, "model.encoder.frozen_layers": 1, "model.encoder.entity_layers": 1}
TRAIN = FIXTURES / "propara/train.jsonl"
DEV = FIXTURES / "propara/dev.jsonl"
ARCHIVES = FIXTURES / "archives/v1"
# The first release had no flow model. With only these, the bundled one finds the conflicts in instructions.
RELEASED_MODELS = {
    "propara_model": ARCHIVES / "propara.tar.gz",
    "trip_model": ARCHIVES / "trip.tar.gz",
    "implicit_model": ARCHIVES / "implicit_references.tar.gz",
}
TINY_MODELS = RELEASED_MODELS | {"flow_model": ARCHIVES / "flow.tar.gz"}
RELEASED_OPTIONS, TINY_OPTIONS = (
    [f"--{key.replace('_', '-')}={path}" for key, path in models.items()]
    for models in (RELEASED_MODELS, TINY_MODELS)
)
SHARED = Path(os.environ.get("CGLI_SHARED", ROOT.parent / "shared")).resolve()

TINY_OVERRIDES = {
    "model.transformer": {"name": TINY, "load_weights": False},
    "train_data_path": str(TRAIN),
    "validation_data_path": str(DEV),
}
# A crash has the same exit status as bad input, and must not pass for it.
_CRASH = "cgli has crashed"


def run(program, *arguments, status=0, cwd=None, env=None):
    result = subprocess.run(
        [Path(sys.executable).with_name(program), *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, "COLUMNS": "120", **(env or {})},
        check=False,
    )
    assert result.returncode == status, result.stdout[-3000:] + result.stderr[-3000:]
    assert _CRASH not in result.stderr, result.stderr[-3000:]
    return result


def start(program, *arguments, **options):
    return subprocess.Popen([Path(sys.executable).with_name(program), *map(str, arguments)], **options)


@contextmanager
def forked(program, *arguments, output):
    """A command in a copy of this process: it has real signals and a real exit, and imports nothing again."""

    def main():
        sys.argv = [program, *map(str, arguments)]
        sys.stdout = sys.stderr = output.open("a", buffering=1)
        logging.getLogger().handlers.clear()
        with mock.patch("allennlp.commands.import_plugins"):
            _entry_point(program)()

    def wait(timeout=None):
        process.join(timeout)
        return process.exitcode

    output.touch()
    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    process.poll, process.wait = lambda: process.exitcode, wait
    try:
        yield process
    finally:
        process.kill()
        process.join()


def _entry_point(program):
    return resolve_name({"allennlp": "allennlp.commands:main", "cgli": "cgli_allennlp.cli.app:main"}[program])


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.005)


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line]


def approximately(value):
    return json.loads(json.dumps(value), parse_float=lambda text: pytest.approx(float(text), abs=1e-3))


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


def call(program, *arguments, status=0):
    """A command's real entry point in this process, which saves importing torch again."""
    main = _entry_point(program)
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    root, code = logging.getLogger(), 0
    with (
        mock.patch.object(sys, "argv", [program, *map(str, arguments)]),
        # They are loaded already, and walking them all again takes seconds.
        mock.patch("allennlp.commands.import_plugins"),
        mock.patch.object(root, "handlers", []),
        mock.patch("signal.signal"),
        mock.patch.dict(os.environ, COLUMNS="120"),
        redirect_stdout(streams[0]),
        redirect_stderr(streams[1]),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
            if isinstance(code, str):
                code = print(code, file=sys.stderr) or 1
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in streams)
    assert code == status and _CRASH not in stderr, stderr[-3000:]
    return SimpleNamespace(stdout=stdout, stderr=stderr)


def predict(archive, path, folder, *options, status=0):
    output = folder / "predictions.jsonl"
    call("allennlp", "predict", archive, path, "--output-file", output, "--silent", *options, status=status)
    return output


def train_fixture(task, folder, overrides=None, config=None, **options):
    """A task's fixture config, or another of its configs on the fixture's data and transformer."""
    from allennlp.commands.train import train_model_from_file
    from allennlp.common import Params

    fixture = FIXTURES / task / "experiment.jsonnet"
    settings = Params.from_file(fixture).as_dict(quiet=True)
    tiny = {key: settings[key] for key in ("train_data_path", "validation_data_path")}
    tiny["model.transformer"] = settings["model"]["transformer"]
    return train_model_from_file(config or fixture, folder, tiny | (overrides or {}), **options)


def read_metrics(folder):
    return json.loads((folder / "metrics.json").read_text())
