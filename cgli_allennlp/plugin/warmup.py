"""A warm-up that is a share of the run, so that it follows the data, the batch size and the epochs."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training.learning_rate_schedulers import LearningRateScheduler, LinearWithWarmup


@LearningRateScheduler.register("linear_with_warmup_share")
class LinearWithWarmupShare(LinearWithWarmup):
    """Raises the learning rate from 0, and then lowers it to 0, as the toolkit's `linear_with_warmup` does.

    # Parameters

    optimizer, num_epochs, num_steps_per_epoch : The trainer gives these.
    warmup_share : The share of all updates over which the rate rises.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        warmup_share: float = 0.1,
    ) -> None:
        if not 0 <= warmup_share <= 1:
            raise ConfigurationError("warmup_share must be from 0 to 1.")
        # The toolkit itself explains what to do about a loader with no length.
        warmup_steps = int(warmup_share * num_epochs * (num_steps_per_epoch or 0))
        super().__init__(optimizer, num_epochs, num_steps_per_epoch, warmup_steps)
