"""Where a model runs."""

import torch

from cgli_allennlp.host.environment import chosen_device
from cgli_allennlp.host.gpu import usable_device
from cgli_allennlp.io.errors import InputError


def default_device() -> int:
    """Returns the device that `CGLI_DEVICE` names, or else the first GPU if it works, or else -1."""
    device = chosen_device()
    if device is None:
        return usable_device()
    check_device(device, "CGLI_DEVICE", "cpu")
    return device


def check_device(device: int, setting: str, value_for_cpu: str) -> None:
    """Refuses a GPU that this machine lacks.

    # Parameters

    device : A GPU's number, or -1 for the CPU.
    setting : The name under which the user chose it.
    value_for_cpu : What the user would set that to for the CPU.
    """
    if device < 0 or device < (count := torch.cuda.device_count()):
        return
    if count:
        cause, fix = f"this machine's last is GPU {count - 1}", "Choose one that it has"
    elif torch.backends.cuda.is_built():
        cause, fix = "torch finds no GPU", "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES"
    else:
        cause, fix = "this build of torch has no CUDA", "Install one that has"
    raise InputError(
        f"{setting} asks for GPU {device}, but {cause}. {fix}, or set {setting}={value_for_cpu}."
    )
