"""Runs a trained model's transformer in 8-bit integers, which is faster on a CPU."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

# The operators below are built and tuned for x86 alone.
HAS_INT8 = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()

_LARGEST_INPUT = 127
# Without VNNI, a CPU adds pairs of products in 16 bits, which the full range would overflow.
_LARGEST_WEIGHT = 63
_ZERO_POINT = 128


class Int8Linear(torch.nn.Module):
    """Gives each word piece a scale of its own. A few have huge values, which would round the rest to 0."""

    def __init__(self, exact: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        weight, scale = _rounded(exact.detach(), _LARGEST_WEIGHT)
        # torch's quantized modules are being removed. Their successor, torchao, calls these operators.
        # torch._int_mm is simpler, but without VNNI it is far slower than floating point.
        self.weight = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
        self.scale = scale.flatten()
        self.zero_points = torch.zeros(len(exact), dtype=torch.long)
        self.bias = torch.zeros(len(exact)) if bias is None else bias.detach()

    def forward(self, hidden: Tensor) -> Tensor:
        rows, scale = _rounded(hidden.flatten(0, -2).float(), _LARGEST_INPUT)
        inputs = (rows.add_(_ZERO_POINT).to(torch.uint8), 1.0, _ZERO_POINT)
        weights = (self.weight, self.scale, self.zero_points, None)
        products = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, scale, out=products).unflatten(0, hidden.shape[:-1])


class Int8Layers:
    """Rounded copies of a network's linear layers, with their adapters merged in."""

    def __init__(self) -> None:
        self._copies: dict[str, Int8Linear] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        # Packed weights cannot be copied, and are soon made again.
        return Int8Layers, ()

    @contextmanager
    def standing_in(self, network: torch.nn.Module) -> Iterator[None]:
        exact = dict(_linear_layers(network))
        self._copies = self._copies or {name: _rounded_copy(layer) for name, layer in exact.items()}
        try:
            for name, copy in self._copies.items():
                network.set_submodule(name, copy)
            yield
        finally:
            for name, layer in exact.items():
                network.set_submodule(name, layer)


def _linear_layers(module: torch.nn.Module, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, child in module.named_children():
        if isinstance(getattr(child, "base_layer", child), torch.nn.Linear):
            yield prefix + name, child
        else:
            yield from _linear_layers(child, f"{prefix}{name}.")


def _rounded_copy(layer: Any) -> Int8Linear:
    adapters = getattr(layer, "active_adapters", ())
    return Int8Linear(
        sum(map(layer.get_delta_weight, adapters), layer.weight) if adapters else layer.weight, layer.bias
    )


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)).clamp_min(1e-8) / largest
    return (rows / scale).round_(), scale
