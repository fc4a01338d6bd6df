"""Each kind of model trains on a GPU as on the CPU, with and without mixed precision, and answers the same.

The same cases run on the CPU alone, so that they keep working between the runs of `make check-gpu`.
"""

import pytest
import torch
from transformers import DebertaV2Config

from cgli_allennlp import Analyzer
from tests.support import (
    CONFIGS,
    FIXTURES,
    ROOT,
    TINY,
    TINY_LAYERS,
    TINY_MODELS,
    approximately,
    predict,
    read_jsonl,
    read_metrics,
    train_fixture,
)

CLAIRE = str(FIXTURES / "implicit_references/claire_data.tsv")
COMBINATION = {
    "model.scorer.layers": 2,
    "model.initializer": None,
    "dataset_reader.deletions": 2,
    "train_data_path": {"rated": CLAIRE, "text": CLAIRE},
    "validation_data_path": CLAIRE,
}
FLOW = {"model.layers": 2, "model.frozen_layers": 1, "model.size": 32}
CASES = {
    "propara/paper": {},
    "propara/cpu": TINY_LAYERS,
    "trip/paper": {},
    "trip/cpu": {"model.encoder.frozen_layers": 1},
    "implicit_references/paper": {},
    "implicit_references/cpu": COMBINATION,
    "flow/cpu": FLOW,
}
SHORT = {"trainer.num_epochs": 2, "dataset_reader.max_instances": 4}


def tiny_deberta(folder):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    positions = {"relative_attention": True, "position_biased_input": False, "position_buckets": 256}
    DebertaV2Config(
        vocab_size=512, pos_att_type=["p2c", "c2p"], share_att_key=True, **sizes, **positions
    ).save_pretrained(folder)
    return {"name": str(folder), "load_weights": False, "tokenizer_name": TINY}


@pytest.fixture
def no_dropout(monkeypatch):
    """Each kind of device has its own random generator."""
    initialize = torch.nn.Dropout.__init__
    monkeypatch.setattr(torch.nn.Dropout, "__init__", lambda self, *_, **__: initialize(self, 0.0))
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda values, *_, **__: values)


@pytest.mark.parametrize(
    ("device", "use_amp"),
    [
        pytest.param(-1, True, id="no GPU"),
        pytest.param(0, False, id="full precision", marks=pytest.mark.gpu),
        pytest.param(0, True, id="mixed precision", marks=pytest.mark.gpu),
    ],
)
@pytest.mark.parametrize("case", CASES)
def test_a_config_trains_recovers_and_predicts(case, device, use_amp, no_dropout, tmp_path):
    task, config = case.partition("/")[0], CONFIGS / f"{case}.jsonnet"
    run, reference = tmp_path / "run", tmp_path / "reference"
    settings = CASES[case] | SHORT
    if CASES[case] is COMBINATION:
        settings["model.encoder"] = tiny_deberta(tmp_path / "deberta")

    def train(folder, cuda_device, **options):
        hardware = {"trainer.cuda_device": cuda_device, "trainer.use_amp": use_amp}
        return train_fixture(task, folder, settings | hardware, config, **options)

    train(reference, -1)
    model = train(run, device)
    assert all(one.get_device() == device and one.isfinite().all() for one in model.parameters())
    # Mixed precision rounds coarsely, and skips the first updates while it finds its scale.
    tolerance = 0 if device < 0 else 0.2 if use_amp else 0.01
    loss, expected = (read_metrics(folder)["training_loss"] for folder in (run, reference))
    assert loss == pytest.approx(expected, rel=tolerance)

    train(run, device, recover=True)
    archive, inputs = run / "model.tar.gz", FIXTURES / task / "unseen.jsonl"
    there, on_cpu = (
        read_jsonl(predict(archive, inputs, tmp_path, "--cuda-device", one)) for one in (device, -1)
    )
    assert there == approximately(on_cpu) and len(there) == len(read_jsonl(inputs))


@pytest.mark.gpu
def test_an_analysis_takes_the_gpu_and_is_the_same():
    text, analyzer = (ROOT / "samples/bread.md").read_text(), Analyzer(**TINY_MODELS)
    on_cpu = Analyzer(**TINY_MODELS, cuda_device=-1).analyze(text).to_json()
    assert analyzer.analyze(text).to_json() == approximately(on_cpu)
    assert next(analyzer.models.predictor("propara")._model.parameters()).is_cuda


def test_the_benchmark_of_speeds_runs_for_every_task(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from device_speeds import NETWORKS, speeds

    for task in NETWORKS:
        assert min(speeds(task, -1, False, tmp_path / task, is_tiny=True)) > 0
