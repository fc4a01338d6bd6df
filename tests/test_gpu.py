"""Each kind of model trains on a GPU in mixed precision, and answers there as it does on the CPU."""

import json

import pytest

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
    run,
    train_fixture,
)

pytestmark = pytest.mark.gpu

CLAIRE = str(FIXTURES / "implicit_references/claire_data.tsv")
COMBINATION = {
    "model.masked_transformer": {"name": TINY, "load_weights": False},
    "train_data_path": {"rated": CLAIRE, "text": CLAIRE},
    "validation_data_path": CLAIRE,
}


@pytest.mark.parametrize(
    ("task", "name", "overrides"),
    [
        ("propara", "paper", {}),
        ("propara", "cpu", TINY_LAYERS),
        ("trip", "paper", {}),
        ("trip", "cpu", {"model.encoder.frozen_layers": 1}),
        ("implicit_references", "paper", {}),
        ("implicit_references", "cpu", COMBINATION),
    ],
)
def test_a_config_trains_recovers_and_predicts(task, name, overrides, tmp_path):
    folder, config = tmp_path / "run", CONFIGS / task / f"{name}.jsonnet"
    for recover in (False, True):
        model = train_fixture(task, folder, overrides | {"trainer.num_epochs": 2}, config, recover=recover)
        assert all(weight.is_cuda and weight.isfinite().all() for weight in model.parameters())
    assert json.loads((folder / "config.json").read_text())["trainer"]["use_amp"]
    if task == "propara":
        assert 0 < read_metrics(folder)["best_validation_loss"] < 100

    archive, inputs, elsewhere = folder / "model.tar.gz", FIXTURES / task / "unseen.jsonl", tmp_path / "cpu"
    on_gpu = read_jsonl(predict(archive, inputs, tmp_path, "--cuda-device", 0))
    run("allennlp", "predict", archive, inputs, "--output-file", elsewhere, env={"CUDA_VISIBLE_DEVICES": ""})
    assert on_gpu == approximately(read_jsonl(elsewhere))


def test_an_analysis_takes_the_gpu_and_is_the_same():
    text, analyzer = (ROOT / "samples/bread.md").read_text(), Analyzer(**TINY_MODELS)
    on_cpu = Analyzer(**TINY_MODELS, cuda_device=-1).analyze(text).to_json()
    assert analyzer.analyze(text).to_json() == approximately(on_cpu)
    assert next(analyzer.models.predictor("propara")._model.parameters()).is_cuda
