"""Patches that let every learning-rate scheduler go on from a checkpoint where it left off."""

from collections.abc import Iterator
from typing import Any

from cgli_allennlp.host.registry import patch


@patch("allennlp.training.learning_rate_schedulers.combined")
def recovered_combined_rates(module: Any) -> Iterator[None]:
    """Fault: the scheduler `combined` overwrites the learning rates of a recovered run."""
    yield
    load_state_dict = module.CombinedLearningRateScheduler.load_state_dict

    def load_and_keep_rates(self: Any, state: dict[str, Any]) -> None:
        recovered = [dict(group) for group in self.optimizer.param_groups]
        load_state_dict(self, state)
        for group, settings in zip(self.optimizer.param_groups, recovered, strict=True):
            group.update(settings)

    module.CombinedLearningRateScheduler.load_state_dict = load_and_keep_rates


@patch("allennlp.training.learning_rate_schedulers.slanted_triangular")
def recovered_unfreezing(module: Any) -> Iterator[None]:
    """Fault: a recovered run freezes again the layers that `gradual_unfreezing` had reached."""
    yield
    load_state_dict = module.SlantedTriangular.load_state_dict

    def load_and_unfreeze(self: Any, state: dict[str, Any]) -> None:
        load_state_dict(self, state)
        if self.gradual_unfreezing:
            # The last group is empty, and each epoch unfreezes one more before it.
            for group in self.optimizer.param_groups[-(self.last_epoch + 2) :]:
                for parameter in group["params"]:
                    parameter.requires_grad = True

    module.SlantedTriangular.load_state_dict = load_and_unfreeze
