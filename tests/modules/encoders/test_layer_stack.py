"""Each family of transformers, run in parts and in padded batches."""

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

from cgli_allennlp.modules.encoders.architectures import architecture_of
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.quantization import Int8Layers
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from tests.support import CPU, TINY, TINY_LAYERS, build_model

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
SPECIAL = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
FAMILIES = {
    "bert": SIZES,
    "roberta": SIZES | SPECIAL,
    "electra": SIZES | {"embedding_size": 8},
    "distilbert": {"dim": 16, "hidden_dim": 16, "n_layers": 3, "n_heads": 2},
    "modernbert": SIZES | SPECIAL | {"local_attention": 4, "cls_token_id": 0, "sep_token_id": 2},
    "deberta-v2": SIZES
    | {
        "relative_attention": True,
        "position_buckets": 16,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
        "norm_rel_ebd": "layer_norm",
    },
}
PASSAGE = Passage(("The water boils.", "Steam rises."), ("water", "steam"))


@pytest.fixture(scope="module", params=FAMILIES)
def checkpoint(request, tmp_path_factory):
    """A tiny random model that answers questions."""
    folder = tmp_path_factory.mktemp(request.param)
    config = AutoConfig.for_model(
        request.param, vocab_size=512, initializer_range=0.5, **FAMILIES[request.param]
    )
    torch.manual_seed(0)
    AutoModelForQuestionAnswering.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(TINY).save_pretrained(folder)
    return str(folder)


def test_padded_parts_equal_the_whole_network_on_each_text_alone(checkpoint):
    transformer = Transformer(checkpoint).eval()
    stack = LayerStack(transformer, None, 1)
    pairs = [transformer.pair(range(5, 5 + length), []) for length in (3, 40, 31, 38, 4)]
    in_parts = stack.run(stack.frozen_outputs(pairs, use_cache=False), 1, 3)
    for pair, hidden in zip(pairs, in_parts, strict=True):
        whole = transformer.network(torch.tensor([pair.ids]))[0][0]
        assert torch.allclose(stack.normalized(hidden), whole, atol=1e-3)


@pytest.mark.parametrize("encoder", ["shared_pass", "mention_pooling"])
def test_the_fast_encoders_train_adapters_in_the_upper_layers_alone(checkpoint, encoder):
    settings = {"type": encoder, "layers": 2, "frozen_layers": 1}
    model = build_model(CPU, {"model.transformer": {"name": checkpoint}, "model.encoder": settings})
    model.encoder(PASSAGE).states.square().sum().backward()
    weights = model.encoder.transformer.named_parameters()
    learning = [name for name, weight in weights if weight.grad is not None]
    assert len(learning) >= 8
    assert all("lora_" in name and ".1." in name for name in learning)


def test_any_question_answering_head_hands_over_its_weights(checkpoint):
    model = build_model(overrides={"model.transformer": {"name": checkpoint}})
    ids = torch.arange(5, 15).unsqueeze(0)
    expected = AutoModelForQuestionAnswering.from_pretrained(checkpoint)(ids)
    starts, ends = model.span_head(model.span_transform(model.encoder.transformer.network(ids)[0])).unbind(-1)
    assert torch.allclose(starts, expected.start_logits, atol=1e-4)
    assert torch.allclose(ends, expected.end_logits, atol=1e-4)
    assert len(model.read([PASSAGE])[0].emissions) == 2


@pytest.mark.parametrize(
    ("kind", "sizes", "message"),
    [("t5", {}, "needs an encoder of text"), ("albert", SIZES, "a few layers at a time")],
)
def test_an_encoder_that_cannot_work_gets_one_message(kind, sizes, message, tmp_path):
    AutoConfig.for_model(kind, vocab_size=512, **sizes).save_pretrained(tmp_path)
    transformer = {"name": str(tmp_path), "load_weights": False, "tokenizer_name": TINY}
    with pytest.raises(ConfigurationError, match=f"{message}.*Set model.transformer.name"):
        build_model(CPU, TINY_LAYERS | {"model.transformer": transformer})


@pytest.mark.parametrize("encoder", ["timestep_views", "mention_pooling"])
def test_gradient_checkpointing_gives_the_same_gradients(checkpoint, encoder):
    def gradients(is_checkpointed):
        settings = {"type": encoder} | ({"layers": 2, "frozen_layers": 1} if "pooling" in encoder else {})
        transformer = {"name": checkpoint, "gradient_checkpointing": is_checkpointed}
        model = build_model(CPU, {"model.transformer": transformer, "model.encoder": settings}).train()
        runs = []
        for module in model.encoder.transformer.modules():
            module.register_forward_pre_hook(lambda *_: runs.append(1))
        model.encoder(PASSAGE).states.square().sum().backward()
        return {name: one.grad for name, one in model.named_parameters() if one.grad is not None}, len(runs)

    (plain, runs), (checkpointed, more_runs) = gradients(False), gradients(True)
    assert plain and more_runs > runs
    torch.testing.assert_close(checkpointed, plain)


@torch.no_grad()
def test_int8_in_parts_equals_int8_of_the_whole_network_at_any_length(checkpoint):
    transformer = Transformer(checkpoint).eval()
    architecture = architecture_of(transformer.network)
    inputs = []
    architecture.layers[0].register_forward_pre_hook(lambda _, given: inputs.append(given[0]))
    with Int8Layers().standing_in(transformer.network):
        for length in (5, 40, 9):
            whole = transformer.network(torch.arange(5, 5 + length)[None])[0]
            in_parts = architecture.run(architecture.layers, inputs[-1], None)
            assert torch.allclose(architecture.normalized(in_parts), whole, atol=1e-3)
