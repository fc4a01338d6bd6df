"""Where a model runs."""

import os

import torch


def default_device() -> int:
    """`$CGLI_DEVICE`, or else the first GPU, or else -1 for the CPU."""
    return int(os.environ.get("CGLI_DEVICE") or (0 if torch.cuda.is_available() else -1))
