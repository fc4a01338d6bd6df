import pytest
import torch
from allennlp.common.checks import ConfigurationError

from cgli_allennlp.modules.quantization import Int8Linear
from cgli_allennlp.propara.predictor import ProParaPredictor
from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.text.passage import Passage
from tests.support import CPU, TINY_LAYERS, build_model

PASSAGE = Passage(("Water is in a jug.", "The water freezes into ice."), ("water", "ice", "jug"), "How?")


def test_frozen_layers_run_once_in_all_of_training_and_entity_layers_once_per_entity():
    model, rows = build_model(CPU, TINY_LAYERS).train(), []
    for index, layer in enumerate(model.encoder.transformer.network.encoder.layer):
        layer.attention.register_forward_hook(
            lambda _, inputs, __, index=index: rows.append((index, len(inputs[0])))
        )
    model.encoder(PASSAGE), model.encoder(PASSAGE)
    assert rows == [(0, 1), (1, 3), (1, 3)]


def test_the_cache_changes_nothing():
    fresh, used = build_model(CPU, TINY_LAYERS), build_model(CPU, TINY_LAYERS)
    used.train().encoder(PASSAGE)
    for passage in (PASSAGE, Passage(PASSAGE.sentences, ("ice", "jug", "water"), PASSAGE.prompt)):
        assert torch.equal(used.eval().encoder(passage).states, fresh.encoder(passage).states)


def test_only_the_upper_layers_adapters_learn():
    network = build_model(CPU, TINY_LAYERS).encoder.transformer.network
    learning = [name for name, weight in network.named_parameters() if weight.requires_grad]
    assert learning and all("lora_" in name and name.startswith("encoder.layer.1.") for name in learning)


def test_the_order_of_entities_does_not_matter(tiny_bert):
    encoder = build_model(CPU, TINY_LAYERS | {"model.transformer": {"name": tiny_bert}}).encoder
    backwards = Passage(PASSAGE.sentences, PASSAGE.entities[::-1], PASSAGE.prompt)
    assert torch.allclose(encoder(PASSAGE).states, encoder(backwards).states.flip(0), atol=1e-5)


def test_more_layers_than_the_transformer_has():
    with pytest.raises(ConfigurationError, match="has 2 layers"):
        build_model(CPU)


def test_int8_keeps_what_the_adapters_learned():
    model = build_model(CPU, TINY_LAYERS)
    untrained = model.encoder(PASSAGE).states
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    exact = model.encoder(PASSAGE).states
    ProParaPredictor(model, ProParaReader(), int8=True)
    with torch.no_grad():
        assert 0.001 < (model.encoder(PASSAGE).states - exact).norm() < (untrained - exact).norm() / 5
    assert torch.equal(model.encoder(PASSAGE).states, exact)


@torch.no_grad()
def test_int8_follows_the_weights_through_training():
    model = build_model(CPU, TINY_LAYERS)
    before = model.encoder(PASSAGE).states
    for name, weight in model.train().named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    assert not torch.allclose(model.eval().encoder(PASSAGE).states, before, atol=1e-3)


def test_int8_does_not_overflow_on_the_largest_values():
    linear = torch.nn.Linear(256, 64)
    torch.nn.init.ones_(linear.weight)
    rows = torch.tensor([[1.0], [-300.0], [0.0]]).expand(-1, 256)
    torch.testing.assert_close(Int8Linear(linear.weight, linear.bias)(rows), linear(rows))
