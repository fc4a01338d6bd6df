"""Finds out whether there is a GPU that works."""

import logging
from functools import cache

from cgli_allennlp.host.environment import CPU

logger = logging.getLogger(__name__)


@cache
def usable_device() -> int:
    """Returns the first GPU if torch can run on it, and otherwise the CPU."""
    import torch

    if not torch.cuda.is_available():
        return CPU
    try:
        # A card for which this build has no kernels counts as available.
        torch.ones(1, device="cuda:0").add(1).item()
    except (RuntimeError, AssertionError) as error:
        logger.warning(
            "torch cannot use the GPU (%s), so models run on the CPU. Install a build of torch that suits "
            "the GPU and its driver, or set CGLI_DEVICE=cpu.",
            str(error).strip().partition("\n")[0],
        )
        return CPU
    return 0
