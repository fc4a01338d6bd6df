"""The fit that makes a story's log-odds a probability."""

from typing import Any

import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from cgli_allennlp.plugin.pass_metric import PassMetric


class CalibrationFit(PassMetric):
    """Fits Platt scaling, for a story that is as likely to be plausible as not before it is read."""

    def score(self, items: list[tuple[float, bool]]) -> dict[str, float]:
        from sklearn.linear_model import LogisticRegression

        # Sorted and distinct, so that neither repeated stories nor the workers' order count.
        log_odds, is_implausible = zip(*sorted(set(items)), strict=True)
        if len(set(is_implausible)) < 2:
            return {}
        fit = LogisticRegression(class_weight="balanced").fit([[value] for value in log_odds], is_implausible)
        if fit.coef_.item() <= 0:
            return {}
        return {"calibration_scale": fit.coef_.item(), "calibration_bias": fit.intercept_.item()}


@TrainerCallback.register("calibrate_plausibility")
class PlausibilityCalibrator(TrainerCallback):
    """Calibrates a TRIP model's plausibility on the validation data, and saves the fit with each epoch.

    Only training does this, since evaluation must change no model.

    # Parameters

    serialization_dir : The run's folder, which the trainer gives.
    """

    def on_epoch(self, trainer: GradientDescentTrainer, metrics: dict[str, Any], *_: Any, **__: Any) -> None:
        """Moves the fit from the epoch's `metrics` into the model of `trainer`."""
        fit = [
            metrics.pop(f"validation_calibration_{name}", unit) for name, unit in (("scale", 1), ("bias", 0))
        ]
        trainer.model.calibration.copy_(torch.tensor(fit))
