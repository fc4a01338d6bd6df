"""The schedule and the weight decay that the papers' configs train with."""

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from tests.support import CONFIGS, build_model

PAPERS = ["propara/paper", "propara/paper_small", "trip/paper"]


def rates(settings, steps):
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 1.0)
    scheduler = LearningRateScheduler.from_params(
        settings, optimizer=optimizer, num_epochs=4, num_steps_per_epoch=50
    )
    for step in steps:
        scheduler.step_batch(step)
        yield optimizer.param_groups[0]["lr"]


@pytest.mark.parametrize("name", PAPERS)
def test_the_rate_rises_over_a_tenth_of_the_run(name):
    settings = Params.from_file(CONFIGS / f"{name}.jsonnet")["trainer"]["learning_rate_scheduler"]
    assert list(rates(settings, [0, 10, 20, 110, 200])) == [0, 0.5, 1, 0.5, 0]


def test_a_share_is_from_0_to_1():
    with pytest.raises(ConfigurationError, match="from 0 to 1"):
        list(rates(Params({"type": "linear_with_warmup_share", "warmup_share": 10}), [0]))


@pytest.mark.parametrize("name", PAPERS)
def test_all_but_biases_and_layer_norms_decay(name):
    config = CONFIGS / f"{name}.jsonnet"
    model = build_model(config)
    optimizer = Optimizer.from_params(
        Params.from_file(config)["trainer"]["optimizer"], model_parameters=list(model.named_parameters())
    )
    groups = {weight: group for group in optimizer.param_groups for weight in group["params"]}
    for module in model.modules():
        for key, weight in module.named_parameters(recurse=False):
            is_spared = key == "bias" or isinstance(module, torch.nn.LayerNorm)
            assert groups[weight]["weight_decay"] == (0 if is_spared else 0.01)
            assert groups[weight]["eps"] == pytest.approx(1e-6)
    if name.endswith("small"):
        layers = (model.action_head[0], model.span_head)
        learning_rates = [groups[weight]["lr"] for layer in layers for weight in layer.parameters()]
        assert learning_rates == pytest.approx([5e-4, 5e-4, 5e-5, 5e-5])
