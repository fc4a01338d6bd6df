"""Runs a trained model's transformer in 8-bit integers, which is faster on a CPU."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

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
        self._of_table: Tensor | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        rows, scale = _rounded(hidden.flatten(0, -2).float(), _LARGEST_INPUT)
        inputs = (rows.add_(_ZERO_POINT).to(torch.uint8), 1.0, _ZERO_POINT)
        weights = (self.weight, self.scale, self.zero_points, None)
        products = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, scale, out=products).unflatten(0, hidden.shape[:-1])

    def of_table(self, table: Tensor) -> Tensor:
        """Returns the output for a `table` of the network's own, which stays fixed while this copy lives."""
        if self._of_table is None:
            self._of_table = self(table)
        return self._of_table


class _Swap(NamedTuple):
    parent: torch.nn.Module
    name: str
    exact: torch.nn.Module
    rounded: Int8Linear


class Int8Layers:
    """Rounded copies of a network's linear layers, with their adapters merged in."""

    def __init__(self) -> None:
        self._swaps: list[_Swap] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        # Packed weights cannot be copied, and are soon made again.
        return Int8Layers, ()

    @contextmanager
    def standing_in(self, network: torch.nn.Module) -> Iterator[None]:
        self._swaps = self._swaps or list(_swaps(network))
        try:
            for swap in self._swaps:
                setattr(swap.parent, swap.name, swap.rounded)
            yield
        finally:
            for swap in self._swaps:
                setattr(swap.parent, swap.name, swap.exact)


def _swaps(parent: torch.nn.Module) -> Iterator[_Swap]:
    for name, child in parent.named_children():
        if isinstance(getattr(child, "base_layer", child), torch.nn.Linear):
            yield _Swap(parent, name, child, _rounded_copy(child))
        else:
            yield from _swaps(child)


def _rounded_copy(layer: Any) -> Int8Linear:
    adapters = getattr(layer, "active_adapters", ())
    return Int8Linear(
        sum(map(layer.get_delta_weight, adapters), layer.weight) if adapters else layer.weight, layer.bias
    )


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)).clamp_min(1e-8) / largest
    return (rows / scale).round_(), scale
