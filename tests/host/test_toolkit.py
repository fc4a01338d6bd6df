"""The toolkit is the real one, and its own components work."""

import base64
import hashlib
import json
import shutil
from importlib import metadata

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules
from allennlp.models import Model
from allennlp.models.archival import archive_model
from allennlp.modules.transformer import TransformerEmbeddings, TransformerStack
from allennlp.predictors import Predictor
from allennlp.training.optimizers import HuggingfaceAdamWOptimizer
from safetensors.torch import load_file, save_file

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
    # Older releases of transformers saved this constant with the weights.
    weights = torch.load(tmp_path / "run/best.th")
    (words,) = (key for key in weights if key.endswith("word_embeddings.weight"))
    weights[words.replace("word_embeddings.weight", "position_ids")] = torch.arange(512)[None]
    torch.save(weights, tmp_path / "run/best.th")
    predictor = Predictor.from_path(archive_model(tmp_path / "run"))
    assert {text: predictor.predict(text)["label"] for text in texts} == texts
    with pytest.raises(RuntimeError, match=r'Unexpected key\(s\) in state_dict: "another"$'):
        predictor._model.load_state_dict(weights | {"another": torch.zeros(1)})


@pytest.mark.parametrize("file", ["model.safetensors", "pytorch_model.bin"])
def test_toolkit_modules_load_pretrained_weights(file, tiny_bert, tmp_path):
    weights = load_file(f"{tiny_bert}/model.safetensors")
    shutil.copy(f"{tiny_bert}/config.json", tmp_path)
    (torch.save if file.endswith(".bin") else save_file)(weights, tmp_path / file)
    embeddings = TransformerEmbeddings.from_pretrained_module(str(tmp_path)).embeddings
    assert torch.equal(embeddings.word_embeddings.weight, weights["bert.embeddings.word_embeddings.weight"])
    layer = TransformerStack.from_pretrained_module(str(tmp_path)).layers[1]
    assert torch.equal(layer.output.dense.weight, weights["bert.encoder.layer.1.output.dense.weight"])


@pytest.mark.parametrize(("correct_bias", "first_step"), [(True, 0.1), (False, 0.1 * 0.1 / 0.001**0.5)])
def test_adamw_corrects_bias_only_if_asked(correct_bias, first_step):
    weight = torch.nn.Parameter(torch.zeros(1))
    optimizer = HuggingfaceAdamWOptimizer([("weight", weight)], lr=0.1, correct_bias=correct_bias)
    weight.grad = torch.ones(1)
    optimizer.step()
    assert weight.item() == pytest.approx(-first_step, rel=1e-4)
