"""Patches for what torch has changed in devices and gradients since 2022."""

from collections.abc import Iterator
from typing import Any

from cgli_allennlp.host.registry import patch


@patch("allennlp.common.util")
def numbered_gpus(module: Any) -> Iterator[None]:
    """Lets AllenNLP say that a GPU is missing. `torch.device(0)` now fails before it can look."""
    yield
    int_to_device = module.int_to_device

    def int_to_cuda_device(device: Any) -> Any:
        is_gpu_number = isinstance(device, int) and device >= 0
        return module.torch.device("cuda", device) if is_gpu_number else int_to_device(device)

    module.int_to_device = int_to_cuda_device


@patch(
    "allennlp.nn.parallel.ddp_accelerator",
    "allennlp.training.gradient_descent_trainer",
    "allennlp.training.util",
)
def sparse_gradient_norm(module: Any) -> Iterator[None]:
    """Lets `grad_norm` clip sparse gradients, of which torch no longer takes the norm."""
    yield
    module.clip_grad_norm_ = _clip_gradient_norm


def _clip_gradient_norm(parameters: list[Any], max_norm: float) -> Any:
    from torch.nn.utils import clip_grads_with_norm_, get_total_norm

    gradients = [parameter.grad for parameter in parameters]
    # A sparse gradient lists a row once for each use, until it is coalesced.
    norm = get_total_norm([one.coalesce().values() if one.is_sparse else one for one in gradients])
    clip_grads_with_norm_(parameters, max_norm, norm)
    return norm
