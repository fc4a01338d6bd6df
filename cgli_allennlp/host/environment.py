"""Reads `CGLI_DATA` and `CGLI_DEVICE`, which say where the data sets are and where models run."""

import logging
import os
import re
from functools import cache
from pathlib import Path

from cgli_allennlp.io.errors import InputError

logger = logging.getLogger(__name__)

CPU = -1


def data_folder() -> Path:
    return Path(os.environ.get("CGLI_DATA") or "data")


def chosen_device() -> int | None:
    """Returns the number of the GPU that `CGLI_DEVICE` names, -1 for the CPU, or None if it is not set."""
    if not (name := _name()):
        return None
    if name in ("cpu", "cuda"):
        return CPU if name == "cpu" else 0
    if not re.fullmatch(r"(cuda:|[-+])?[0-9]{1,9}", name):
        raise InputError(
            f'CGLI_DEVICE is "{os.environ["CGLI_DEVICE"]}". Set it to cpu, cuda or cuda:N, or unset it.'
        )
    return max(int(name.removeprefix("cuda:")), CPU)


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


def is_any_gpu() -> bool:
    """Says whether `CGLI_DEVICE` asks for a GPU without saying which."""
    return _name() == "cuda"


def _name() -> str:
    return os.environ.get("CGLI_DEVICE", "").strip().lower()
