"""Reads `CGLI_DATA` and `CGLI_DEVICE`, which say where the data sets are and where models run."""

import os
import re
from pathlib import Path

from cgli_allennlp.io.errors import InputError

CPU = -1
# Where AllenNLP lets a user list plugins for every run.
GLOBAL_PLUGINS = Path.home() / ".allennlp" / "plugins"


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


def is_any_gpu() -> bool:
    """Says whether `CGLI_DEVICE` asks for a GPU without saying which."""
    return _name() == "cuda"


def _name() -> str:
    return os.environ.get("CGLI_DEVICE", "").strip().lower()
