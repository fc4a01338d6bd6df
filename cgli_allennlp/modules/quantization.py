"""Runs a trained model's transformer in 8-bit integers, which is faster on a CPU."""

import warnings

import torch

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.transformer import Transformer


class _ScaledByPiece(torch.nn.Module):
    """torch gives a whole input one scale. A few pieces have huge values, which would round the rest to 0."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()
        linear.register_parameter("bias", None)
        self.linear = linear

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        scale = hidden.abs().amax(-1, keepdim=True).clamp_min(1e-6)
        return torch.addcmul(self.bias, self.linear(hidden / scale), scale)


def quantize(model: torch.nn.Module) -> None:
    """Changes the model in place. It cannot be trained or saved afterwards."""
    for transformer in [module for module in model.modules() if isinstance(module, Transformer)]:
        if transformer.device.type != "cpu":
            raise InputError("int8 runs on a CPU only. Leave out either it or --cuda-device.")
        # Quantized layers take full precision alone.
        network, transformer.uses_bfloat16 = transformer.network, False
        for name, module in list(network.named_modules()):
            if hasattr(module, "base_layer"):
                module.merge()
                network.set_submodule(name, module.base_layer)
        for name, module in list(network.named_modules()):
            if isinstance(module, torch.nn.Linear):
                network.set_submodule(name, _ScaledByPiece(module))
        with warnings.catch_warnings():
            # torch has deprecated this in favour of a separate package, which we do not depend on.
            warnings.simplefilter("ignore")
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

            quantize_dynamic(network, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)
