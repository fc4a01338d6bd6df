"""Runs a trained model's transformer in 8-bit integers, which is faster on a CPU."""

import torch
from torch import Tensor

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.transformer import Transformer

_LARGEST_INPUT = 127
# Without VNNI, a CPU adds pairs of products in 16 bits, which the full range would overflow.
_LARGEST_WEIGHT = 63
_ZERO_POINT = 128


class Int8Linear(torch.nn.Module):
    """Gives each word piece a scale of its own. A few have huge values, which would round the rest to 0."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight, scale = _rounded(linear.weight.detach(), _LARGEST_WEIGHT)
        # torch's quantized modules are being removed. Their successor, torchao, calls these operators.
        # torch._int_mm is simpler, but without VNNI it is far slower than floating point.
        self.weight = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
        self.scale = scale.flatten()
        self.zero_points = torch.zeros(linear.out_features, dtype=torch.long)
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()

    def forward(self, hidden: Tensor) -> Tensor:
        rows, scale = _rounded(hidden.flatten(0, -2).float(), _LARGEST_INPUT)
        inputs = (rows.add_(_ZERO_POINT).to(torch.uint8), 1.0, _ZERO_POINT)
        weights = (self.weight, self.scale, self.zero_points, None)
        products = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        output = torch.addcmul(self.bias, products, scale).unflatten(0, hidden.shape[:-1])
        return output.bfloat16() if torch.is_autocast_enabled("cpu") else output


def quantize(model: torch.nn.Module) -> None:
    """Changes the model in place. It cannot be trained or saved afterwards."""
    for transformer in [module for module in model.modules() if isinstance(module, Transformer)]:
        if transformer.device.type != "cpu":
            raise InputError("int8 runs on a CPU only. Leave out either it or --cuda-device.")
        network = transformer.network
        for name, module in list(network.named_modules()):
            if hasattr(module, "base_layer"):
                # A safe merge leaves the base's weights alone, which another model may share.
                module.merge(safe_merge=True)
                network.set_submodule(name, module.base_layer)
        for name, module in list(network.named_modules()):
            if isinstance(module, torch.nn.Linear):
                network.set_submodule(name, Int8Linear(module))


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(-1, keepdim=True).clamp_min(1e-8) / largest
    return (rows / scale).round_(), scale
