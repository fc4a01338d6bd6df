"""Replaces `transformers.AdamW`, the base class of AllenNLP's `huggingface_adamw`."""

from collections.abc import Callable
from typing import Any

import torch

# After this many steps the bias corrections, 1 - beta ** step, are exactly 1.
_STEPS_WITHOUT_BIAS = 1e9


class AdamW(torch.optim.AdamW):
    """Runs torch's AdamW, and leaves out its bias correction if `correct_bias` is false."""

    def __init__(self, params: Any, correct_bias: bool = True, **options: Any) -> None:
        # The fused kernel is several times faster on a CPU too.
        super().__init__(params, fused=True, **options)
        for group in self.param_groups:
            group.setdefault("correct_bias", correct_bias)

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        """Updates the parameters once."""
        for group in self.param_groups:
            if not group.get("correct_bias", True):
                self._start_past_bias_correction(group["params"])
        return super().step(closure)

    def _start_past_bias_correction(self, parameters: list[torch.Tensor]) -> None:
        for parameter in parameters:
            if not self.state[parameter]:
                self.state[parameter] = {
                    "step": torch.tensor(_STEPS_WITHOUT_BIAS, device=parameter.device),
                    "exp_avg": torch.zeros_like(parameter),
                    "exp_avg_sq": torch.zeros_like(parameter),
                }
