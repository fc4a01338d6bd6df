"""The toolkit is the real one, and its own components work."""

import base64
import hashlib
import json
from importlib import metadata

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules
from allennlp.models import Model
from allennlp.predictors import Predictor
from allennlp.training.optimizers import HuggingfaceAdamWOptimizer

from tests.support import run, write_jsonl


@pytest.mark.parametrize("package", ["allennlp", "allennlp-models"])
def test_installed_files_are_unmodified(package):
    assert metadata.version(package) == "2.10.1"
    sources = [file for file in metadata.files(package) if file.suffix == ".py"]
    assert len(sources) > 100
    for file in sources:
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_binary()).digest())
        assert digest.decode().rstrip("=") == file.hash.value, file


def test_all_of_allennlp_models_loads():
    import_module_and_submodules("allennlp_models")
    assert {"crf_tagger", "transformer_qa", "coref"} <= set(Model.list_available())


def test_hook_loads_nothing_until_allennlp_is_imported(tmp_path):
    loaded = json.loads(
        run("python", "-c", "import sys, json; print(json.dumps([*sys.modules]))", cwd=tmp_path).stdout
    )
    ours = {name for name in loaded if name.startswith(("cgli", "allennlp", "torch"))}
    assert ours == {"cgli_allennlp", "cgli_allennlp.host", "cgli_allennlp.host.hook"}


@pytest.mark.parametrize("kind", ["pretrained_transformer", "pretrained_transformer_mismatched"])
def test_transformer_classifier_trains_and_predicts(kind, tiny_bert, tmp_path):
    texts = {"the water boils in the kettle": "hot", "the juice freezes into ice": "cold"}
    data = write_jsonl(
        tmp_path / "data.jsonl", [{"text": text, "label": label} for text, label in texts.items()]
    )
    transformer = {"type": kind, "model_name": tiny_bert, "max_length": 6}
    tokenizer = {"type": kind, "model_name": tiny_bert} if kind == "pretrained_transformer" else "whitespace"
    config = {
        "dataset_reader": {
            "type": "text_classification_json",
            "tokenizer": tokenizer,
            "token_indexers": {"tokens": dict(transformer)},
        },
        "train_data_path": str(data),
        "model": {
            "type": "basic_classifier",
            "namespace": "tags",
            "text_field_embedder": {"token_embedders": {"tokens": dict(transformer)}},
            "seq2vec_encoder": {"type": "bag_of_embeddings", "embedding_dim": 16},
        },
        "data_loader": {"batch_size": 2},
        "trainer": {"num_epochs": 12, "optimizer": {"type": "huggingface_adamw", "lr": 0.01}},
    }
    train_model(Params(config), tmp_path / "run")
    predictor = Predictor.from_path(tmp_path / "run/model.tar.gz")
    assert {text: predictor.predict(text)["label"] for text in texts} == texts


@pytest.mark.parametrize(("correct_bias", "first_step"), [(True, 0.1), (False, 0.1 * 0.1 / 0.001**0.5)])
def test_adamw_corrects_bias_only_if_asked(correct_bias, first_step):
    weight = torch.nn.Parameter(torch.zeros(1))
    optimizer = HuggingfaceAdamWOptimizer([("weight", weight)], lr=0.1, correct_bias=correct_bias)
    weight.grad = torch.ones(1)
    optimizer.step()
    assert weight.item() == pytest.approx(-first_step, rel=1e-4)
