"""Turns the decoder's products of probabilities into the chances that its answers are right."""

from collections.abc import Iterator
from dataclasses import replace
from math import exp, log
from typing import Any

import numpy as np
import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from cgli_allennlp.flow.names import head
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Action, Flow, overlap

# The members of an action that are calibrated, in the order of the model's buffer.
CONFIDENCES = ("confidence", "place_confidence")

_BINS = 10
_LEAST = 1e-6


class Calibration(torch.nn.Module):
    """Holds Platt scaling's scale and bias for each confidence."""

    fit: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("fit", torch.tensor([[1.0, 0.0]] * len(CONFIDENCES)))

    def applied(self, flow: Flow) -> Flow:
        """Returns `flow` with the confidences of its actions calibrated."""
        fits = dict(zip(CONFIDENCES, self.fit.tolist(), strict=True))

        def calibrated(action: Action) -> Action:
            values: dict[str, Any] = {
                name: round(scaled(getattr(action, name), *fit), 4) for name, fit in fits.items()
            }
            return replace(action, **values)

        return replace(flow, actions=tuple(map(calibrated, flow.actions or ())))


@TrainerCallback.register("calibrate_flow")
class FlowCalibrator(TrainerCallback):
    """Calibrates a flow model's confidences on the validation data, and saves the fit with each epoch.

    # Parameters

    serialization_dir : The run's folder, which the trainer gives.
    """

    def on_epoch(self, trainer: GradientDescentTrainer, metrics: dict[str, Any], *_: Any, **__: Any) -> None:
        """Moves the fit from the epoch's `metrics` into the model of `trainer`."""
        fits = [
            [metrics.pop(f"validation_{name}_{part}", unit) for part, unit in (("scale", 1), ("bias", 0))]
            for name in CONFIDENCES
        ]
        trainer.model.calibration.fit.copy_(torch.tensor(fits))


def outcomes(predicted: Flow, gold: Flow) -> Iterator[tuple[str, float, bool]]:
    """Yields each confidence of the actions whose verbs the gold has, and whether the answer was right."""
    if not gold.instructions.supplies or not gold.actions:
        return
    ours, theirs, listed = Replay.of(predicted), Replay.of(gold), set(range(len(gold.instructions.supplies)))
    for action, effect in zip(ours.actions, ours.effects, strict=True):
        for answer, known in zip(theirs.actions, theirs.effects, strict=True):
            if overlap(action.span, answer.span):
                yield "confidence", action.confidence or 0, effect.handled & listed == known.handled & listed
                if action.place and answer.place:
                    heads = {head(gold.instructions.text(one)) for one in (action.place, answer.place)}
                    yield "place_confidence", action.place_confidence or 0, len(heads) == 1
                break


def fitted(probabilities: list[float], is_right: list[bool]) -> tuple[float, float]:
    """Returns the scale and the bias, which change nothing where the data cannot say."""
    from sklearn.linear_model import LogisticRegression

    if len(set(is_right)) < 2:
        return 1.0, 0.0
    fit = LogisticRegression().fit([[_log_odds(one)] for one in probabilities], is_right)
    return (fit.coef_.item(), fit.intercept_.item()) if fit.coef_.item() > 0 else (1.0, 0.0)


def scaled(probability: float, scale: float, bias: float) -> float:
    """Returns `probability` after Platt scaling with this `scale` and `bias`."""
    return 1 / (1 + exp(-scale * _log_odds(probability) - bias))


def calibration_error(probabilities: list[float], is_right: list[bool]) -> float:
    """Returns the expected calibration error over ten bins of equal width."""
    bins = np.minimum(np.multiply(probabilities, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(probabilities, is_right))).sum() / len(bins))


def _log_odds(probability: float) -> float:
    return log(max(probability, _LEAST) / max(1 - probability, _LEAST))
