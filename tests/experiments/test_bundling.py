import tarfile

import pytest
import torch
from allennlp.models import load_archive

from cgli_allennlp.experiments.bundling import bundle
from cgli_allennlp.io.errors import InputError
from tests.support import CPU, TINY_LAYERS, call, train


@pytest.fixture(scope="module")
def archives(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundling")
    train(folder, CPU, TINY_LAYERS | {"model.transformer": {"name": tiny_bert}, "trainer.num_epochs": 1})
    result = call("cgli", "bundle", folder / "model.tar.gz", "-o", folder / "small.tar.gz")
    assert result.stdout == f"{folder}/small.tar.gz\n"
    return folder / "model.tar.gz", folder / "small.tar.gz"


def unpacked(archive, folder):
    with tarfile.open(archive) as members:
        members.extractall(folder, filter="data")
    return torch.load(folder / "weights.th")


def test_a_bundle_is_the_same_model_without_its_base(archives, tmp_path):
    stored = [name for name in unpacked(archives[1], tmp_path) if ".network." in name]
    assert stored and all("lora_" in name for name in stored)
    full, small = (load_archive(path).model.state_dict() for path in archives)
    assert full.keys() == small.keys()
    assert all(torch.allclose(full[name].float(), small[name].float(), rtol=1e-3, atol=1e-6) for name in full)


@pytest.mark.parametrize("part", ["lora_B", "span_head"])
def test_a_bundle_that_lacks_trained_weights_is_refused(part, archives, tmp_path):
    weights = unpacked(archives[1], tmp_path)
    torch.save({name: value for name, value in weights.items() if part not in name}, tmp_path / "weights.th")
    with pytest.raises(InputError, match=f"Missing keys: .*{part}"):
        load_archive(tmp_path)


def test_a_fully_trained_transformer_cannot_be_bundled(tiny_bert, tmp_path):
    train(tmp_path, overrides={"model.transformer": {"name": tiny_bert}, "trainer.num_epochs": 1})
    with pytest.raises(InputError, match="Train with adapters"):
        bundle(tmp_path / "model.tar.gz", tmp_path / "small.tar.gz")
    assert not (tmp_path / "small.tar.gz").exists()
