"""Patches that load weights and checkpoints as older and newer libraries have saved them."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import wraps
from typing import Any

from cgli_allennlp.host.registry import patch

# Constants that transformers saved with the weights until version 4.31: positions, and GPT-2's masks.
_RETIRED_BUFFER = re.compile(r"(^|\.)(position_ids|h\.\d+\.attn\.(masked_)?bias)$")


@patch("allennlp.nn.module")
def retired_buffers(module: Any) -> Iterator[None]:
    """Ignores the constants in an old archive for which today's transformers have no place."""
    yield
    load_state_dict = module.Module.load_state_dict

    @wraps(load_state_dict)
    def load_without_retired(self: Any, state_dict: Any, strict: bool = True) -> Any:
        missing, unexpected = load_state_dict(self, state_dict, strict=False)
        unexpected = [key for key in unexpected if not _RETIRED_BUFFER.search(key)]
        module._check_incompatible_keys(self, missing, unexpected, strict)
        return module._IncompatibleKeys(missing, unexpected)

    module.Module.load_state_dict = load_without_retired


@patch("allennlp.modules.transformer.transformer_module")
def safetensors_modules(module: Any) -> Iterator[None]:
    """Lets `from_pretrained_module` read model.safetensors, where it knew only pytorch_model.bin."""
    yield
    from safetensors.torch import load_file
    from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

    read_pickled = module.TransformerModule._get_pretrained_state_dict.__func__

    def read_either_format(
        cls: Any,
        model_name: str,
        weights_path: Any = None,
        relevant_module: str | list[str] | None = None,
        ignore: list[str] | None = None,
    ) -> Any:
        with suppress(OSError):
            weights_path = weights_path or cached_file(model_name, SAFE_WEIGHTS_NAME)
        if not str(weights_path).endswith(".safetensors"):
            return read_pickled(cls, model_name, weights_path, relevant_module, ignore)
        patterns = (cls._pretrained_ignore or []) if ignore is None else ignore
        weights = {
            key: weight
            for key, weight in load_file(weights_path).items()
            if not any(re.match(pattern, key) for pattern in patterns)
        }
        return cls._get_relevant_submodule_state(weights, relevant_module)

    module.TransformerModule._get_pretrained_state_dict = classmethod(read_either_format)


@patch("allennlp.training.checkpointer")
def numpy_in_checkpoints(module: Any) -> Iterator[None]:
    """Lets a checkpoint hold NumPy's numbers, as the `cosine` scheduler's rates and some metrics are."""
    yield
    load_checkpoint = module.Checkpointer.load_checkpoint

    @wraps(load_checkpoint)
    def load_with_numbers(self: Any) -> Any:
        with numpy_numbers_allowed():
            return load_checkpoint(self)

    module.Checkpointer.load_checkpoint = load_with_numbers


def numpy_numbers_allowed() -> AbstractContextManager[None]:
    """Returns a context in which `torch.load` accepts NumPy's numbers, and still runs no code."""
    import numpy
    import torch

    rebuild_number = numpy.float64().__reduce__()[0]
    kinds = [type(numpy.dtype(name)) for name in ("float64", "float32", "int64", "int32", "bool")]
    allowed: list[Any] = [rebuild_number, numpy.dtype, *kinds]
    return torch.serialization.safe_globals(allowed)
