"""Shows whether fine-tuning has helped."""

import logging
import random
from pathlib import Path
from typing import Any

import torch
from allennlp.common.util import dump_metrics
from allennlp.training import GradientDescentTrainer, TrainerCallback
from allennlp.training.util import get_metrics

logger = logging.getLogger(__name__)


@TrainerCallback.register("validate_source")
class SourceValidator(TrainerCallback):
    """Validates the model before its first update, and warns if no epoch does better.

    The scores go to metrics_source.json at once, and to metrics.json as `source_validation_*`.

    # Parameters

    serialization_dir : The run's folder, which the trainer gives.
    """

    def __init__(self, serialization_dir: str) -> None:
        super().__init__(serialization_dir)
        self._scores: dict[str, float] = {}

    def state_dict(self) -> dict[str, Any]:
        return {"scores": self._scores}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._scores = state_dict["scores"]

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if self._scores or trainer._validation_data_loader is None:
            return
        # The other callbacks may not have started, and a shuffled pass must not change the training's order.
        callbacks, trainer._callbacks, generator = trainer._callbacks, [], random.getstate()
        try:
            with torch.no_grad(), torch.random.fork_rng(devices=[]):
                loss, penalty, batches = trainer._validation_loss(epoch=-1)
        finally:
            trainer._callbacks = callbacks
            random.setstate(generator)
        self._scores = get_metrics(trainer.model, loss, penalty, None, None, batches, reset=True)
        if is_primary:
            dump_metrics(str(Path(self.serialization_dir, "metrics_source.json")), self._scores)

    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not (metrics and self._scores and is_primary):
            return
        metrics |= {f"source_validation_{name}": value for name, value in self._scores.items()}
        tracker = trainer._metric_tracker
        best = tracker.best_epoch_metrics
        if best and tracker.combined_score(best) <= tracker.combined_score(self._scores):
            logger.warning(
                "No epoch validated better than the model that this run started from (%s). "
                "Keep that model, or try more data or a lower learning rate.",
                ", ".join(
                    f"{name} was {self._scores[name]:.4g}, and is {best[name]:.4g}"
                    for _, name in tracker.tracked_metrics
                ),
            )
