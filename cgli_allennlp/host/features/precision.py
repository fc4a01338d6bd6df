"""Patches that make mixed precision follow the device, and give the gradients of full precision."""

import logging
from collections.abc import Iterator
from functools import wraps
from inspect import signature
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_ours

logger = logging.getLogger(__name__)


@patch("allennlp.training.gradient_descent_trainer")
def full_precision_on_cpu(module: Any) -> Iterator[None]:
    """Ours: `use_amp` is turned off on a CPU, since a config cannot see that an override chose one."""
    yield
    initialize = module.GradientDescentTrainer.__init__

    @wraps(initialize)
    def initialize_for_device(*args: Any, **kwargs: Any) -> None:
        call = signature(initialize).bind(*args, **kwargs)
        given = call.arguments
        if given.get("use_amp") and is_ours(given["model"]) and _is_cpu(given.get("cuda_device")):
            logger.info("Training runs on a CPU, so it uses full precision in spite of use_amp.")
            given["use_amp"] = False
        initialize(*call.args, **call.kwargs)

    module.GradientDescentTrainer.__init__ = initialize_for_device


@patch("allennlp.training.gradient_descent_trainer")
def mean_of_accumulated_gradients(module: Any) -> Iterator[None]:
    """Fault: under `use_amp` accumulated gradients are added up, where otherwise they are averaged."""
    yield
    callback, trainer_class = module.MixedPrecisionBackwardCallback, module.GradientDescentTrainer
    on_backward, rescale_gradients = callback.on_backward, trainer_class.rescale_gradients
    # The callback is not told the size of its group, and an epoch's last group may be short.
    trainer_class._summed_batches = 0

    @wraps(on_backward)
    def count_batch(self: Any, trainer: Any, *args: Any, **kwargs: Any) -> Any:
        trainer._summed_batches += 1
        return on_backward(self, trainer, *args, **kwargs)

    @wraps(rescale_gradients)
    def rescale_mean(self: Any) -> Any:
        batches, self._summed_batches = self._summed_batches, 0
        for parameter in self.model.parameters() if batches > 1 else ():
            if parameter.grad is not None:
                parameter.grad /= batches
        return rescale_gradients(self)

    callback.on_backward, trainer_class.rescale_gradients = count_batch, rescale_mean


def _is_cpu(device: Any) -> bool:
    import torch
    from allennlp.common.util import int_to_device

    # Given no device, the trainer takes the first GPU if there is one.
    return not torch.cuda.device_count() if device is None else bool(int_to_device(device).type == "cpu")
