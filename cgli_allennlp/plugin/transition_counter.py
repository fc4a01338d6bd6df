"""Counts the training data's transitions, which a model's constructor never sees."""

import logging
from typing import Any

import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training import GradientDescentTrainer, TrainerCallback

logger = logging.getLogger(__name__)


@TrainerCallback.register("count_transitions")
class TransitionCounter(TrainerCallback):
    """Works with any model that has `crfs_awaiting_prior()` and `tag_sequences(instance)`."""

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        crfs = trainer.model.crfs_awaiting_prior()
        if not crfs:
            return
        sequences = [
            trainer.model.tag_sequences(instance) for instance in trainer.data_loader.iter_instances()
        ]
        for name, crf in crfs.items():
            counts = crf.count_transitions(tags for one in sequences for tags in one[name]).to(
                trainer.cuda_device
            )
            if is_distributed():
                torch.distributed.all_reduce(counts)
            crf.set_prior(counts)
            logger.info("The prior for %s allows the %d transitions seen.", name, counts.count_nonzero())
