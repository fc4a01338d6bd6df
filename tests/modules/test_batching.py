"""A batch shares its transformer calls, and changes no answer."""

from random import Random

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch, DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from cgli_allennlp.modules.batching import length_batches
from cgli_allennlp.modules.transformer import Transformer
from tests.support import CONFIGS, FIXTURES, TINY, approximately

FAST = {"layers": 2, "frozen_layers": 1}
# The config, its changes, and the fixture whose data it reads.
MODELS = {
    "paper": ("propara/paper", {}, "propara"),
    "no future": ("propara/ablations/no_gc", {}, "propara"),
    "no CRF": ("propara/ablations/no_go", {}, "propara"),
    "shared pass": (
        "propara/cpu",
        {"model.encoder": FAST | {"type": "shared_pass", "entity_layers": 1}},
        "propara",
    ),
    "paper's stories": ("trip/paper", {}, "trip"),
    "pooled stories": ("trip/cpu", {f"model.encoder.{key}": value for key, value in FAST.items()}, "trip"),
    "flow": ("flow/cpu", {f"model.{key}": value for key, value in FAST.items()}, "flow"),
}


def model_and_instances(name, **transformer):
    config, changes, task = MODELS[name]
    changes = changes | {"model.transformer": {"name": TINY, "load_weights": False} | transformer}
    settings = Params.from_file(CONFIGS / f"{config}.jsonnet", changes)
    torch.manual_seed(0)
    model = Model.from_params(settings["model"], vocab=Vocabulary()).eval()
    return model, list(DatasetReader.by_name(task)().read(str(FIXTURES / task / "train.jsonl")))[:6]


def inputs(instances):
    return Batch(instances).as_tensor_dict()


def record_calls(model):
    """Returns a list that gains the (rows, length) of each call of the transformer's last layer."""
    shapes = []
    transformer = next(module for module in model.modules() if isinstance(module, Transformer))
    transformer.network.encoder.layer[-1].register_forward_pre_hook(
        lambda _, arguments: shapes.append(arguments[0].shape[:2])
    )
    return shapes


@pytest.mark.parametrize("seed", range(20))
def test_batches_hold_each_sequence_once_and_keep_to_the_budget(seed):
    random = Random(seed)
    lengths, budget = [random.randint(1, 60) for _ in range(random.randrange(40))], random.randint(1, 300)
    batches = list(length_batches(lengths, budget))
    order = [index for batch in batches for index in batch]
    assert sorted(order) == list(range(len(lengths)))
    assert [lengths[index] for index in order] == sorted(lengths, reverse=True)
    for batch in batches:
        padded = len(batch) * lengths[batch[0]]
        assert len(batch) == 1 or padded <= budget
        assert sum(lengths[index] for index in batch) >= 0.85 * padded


@pytest.mark.parametrize("name", MODELS)
def test_a_padded_batch_gives_what_each_text_gives_alone_in_fewer_calls(name, monkeypatch):
    # With no limit on padding, the lengths in a batch differ widely.
    monkeypatch.setattr("cgli_allennlp.modules.batching._MOST_PADDING", 1)
    batched, instances = model_and_instances(name, batch_pieces=100_000)
    unpadded, _ = model_and_instances(name, batch_pieces=1)
    together, alone = record_calls(batched), record_calls(unpadded)
    outputs = [output["prediction"] for output in batched.forward_on_instances(instances)]
    assert outputs == approximately([unpadded.forward_on_instance(one)["prediction"] for one in instances])
    assert len(together) == 1
    assert {rows for rows, _ in alone} == {1}
    assert len({length for _, length in alone}) > 1


@pytest.mark.parametrize("name", ["paper", "shared pass"])
def test_padding_changes_no_gradient(name):
    gradients = []
    for pieces in (1, 100_000):
        model, instances = model_and_instances(name, batch_pieces=pieces)
        model(**inputs(instances))["loss"].backward()
        gradients.append(
            torch.cat([one.grad.flatten() for one in model.parameters() if one.grad is not None])
        )
    assert torch.allclose(*gradients, atol=1e-4)


def test_no_call_exceeds_the_budget():
    model, instances = model_and_instances("paper", batch_pieces=400)
    shapes = record_calls(model)
    model.forward_on_instances(instances)
    assert max(rows for rows, _ in shapes) > 1
    assert max(rows * length for rows, length in shapes) <= 400


@pytest.mark.parametrize("name", ["no CRF", "shared pass", "paper's stories", "pooled stories"])
def test_a_training_step_reads_no_value_back_from_the_device(name):
    """A "meta" tensor has no values, so whatever would wait for a GPU fails on it."""
    # Where the whole network runs, transformers itself looks once at a padded call's mask.
    model, instances = model_and_instances(name, batch_pieces=None if "cpu" in MODELS[name][0] else 1)
    for crf in model.crfs_awaiting_prior().values():
        crf.set_prior(torch.ones(crf.num_tags + 2, crf.num_tags + 2))
    batch = inputs(instances[: 2 if "cpu" in MODELS[name][0] else 1])
    model.train()(**batch)
    assert model.to("meta")(**move_to_device(batch, torch.device("meta")))["loss"].is_meta


def test_bfloat16_reaches_the_papers_encoder_in_training(monkeypatch):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: True)
    model, instances = model_and_instances("no CRF", bfloat16=True)
    products, layer = [], model.encoder.transformer.network.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(lambda _, __, output: products.append(output.dtype))
    model.train()(**inputs(instances[:1]))["loss"].backward()
    assert set(products) == {torch.bfloat16}
    assert layer.weight.grad.dtype == torch.float32


def test_in_bfloat16_a_text_is_padded_alike_in_any_batch(monkeypatch):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: True)
    model, instances = model_and_instances("shared pass", bfloat16=True)
    shapes = record_calls(model)

    def padded_lengths():
        return sorted(length for rows, length in shapes for _ in range(rows))

    outputs = [output["prediction"] for output in model.forward_on_instances(instances)]
    together, calls = padded_lengths(), len(shapes)
    shapes.clear()
    assert outputs == approximately([model.forward_on_instance(one)["prediction"] for one in instances])
    assert together == padded_lengths()
    assert calls < len(shapes)
