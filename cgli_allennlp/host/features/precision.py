"""The patch that makes mixed precision follow the device that training really uses."""

import logging
from collections.abc import Iterator
from functools import wraps
from inspect import signature
from typing import Any

from cgli_allennlp.host.registry import patch

logger = logging.getLogger(__name__)


@patch("allennlp.training.gradient_descent_trainer")
def full_precision_on_cpu(module: Any) -> Iterator[None]:
    """Turns `use_amp` off on a CPU. A config cannot see that an override or `distributed` chose one."""
    yield
    initialize = module.GradientDescentTrainer.__init__

    @wraps(initialize)
    def initialize_for_device(*args: Any, **kwargs: Any) -> None:
        call = signature(initialize).bind(*args, **kwargs)
        if call.arguments.get("use_amp") and _is_cpu(call.arguments.get("cuda_device")):
            logger.info("Training runs on a CPU, so it uses full precision in spite of use_amp.")
            call.arguments["use_amp"] = False
        initialize(*call.args, **call.kwargs)

    module.GradientDescentTrainer.__init__ = initialize_for_device


def _is_cpu(device: Any) -> bool:
    import torch
    from allennlp.common.util import int_to_device

    # Given no device, the trainer takes the first GPU if there is one.
    return not torch.cuda.device_count() if device is None else bool(int_to_device(device).type == "cpu")
