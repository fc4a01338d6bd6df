"""Runs a trained model's transformer in 8-bit integers, which is faster on a CPU."""

import torch
from torch import Tensor

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.transformer import Transformer


class Int8Linear(torch.nn.Module):
    """Gives each word piece a scale of its own. A few have huge values, which would round the rest to 0."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.scale = _rounded(linear.weight.detach())
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()

    def forward(self, hidden: Tensor) -> Tensor:
        rows, scale = _rounded(hidden.flatten(0, -2).float())
        # torch's quantized modules are being removed. This product is what their successor, torchao, calls.
        products = torch._int_mm(rows, self.weight.T).float().mul_(scale)
        output = torch.addcmul(self.bias, products, self.scale.T).unflatten(0, hidden.shape[:-1])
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


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(-1, keepdim=True).clamp_min(1e-8) / 127
    return (rows / scale).round_().to(torch.int8), scale
