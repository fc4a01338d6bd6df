"""Turns the decoder's products of probabilities into the chances that its answers are right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from math import exp, log
from typing import Any, NamedTuple

import numpy as np
import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from cgli_allennlp.flow.describing import PLAIN_NAMES
from cgli_allennlp.flow.names import head
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.scoring import answer_key, links_between, misleads, verb_before
from cgli_allennlp.flow.types import Action, Flow, Genre, Label, overlap
from cgli_allennlp.text.gaps import FoundGap

_BINS = 10
_LEAST = 1e-6
# With fewer answers than this, a kind of text takes the fit of all kinds together.
_FEWEST = 30
_UNCHANGED = (1.0, 0.0)


class Claim(StrEnum):
    """What a probability is of."""

    # An action's `confidence`, in a text with a list of supplies and in one without.
    SUPPLIES = "supplies"
    LINKS = "links"
    PLACE = "place"
    # That there is a gap, which is all that "the mixture" claims, and that a name for it is right too.
    GAP = "gap"
    NAME = "name"


class Outcome(NamedTuple):
    genre: Genre | None
    claim: Claim
    probability: float
    is_right: bool


class Calibration(torch.nn.Module):
    """Holds Platt scaling's scale and bias for each kind of text and of claim."""

    fit: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("fit", torch.tensor(_UNCHANGED).repeat(len(Genre), len(Claim), 1))
        self.register_load_state_dict_pre_hook(_from_one_fit)

    def applied(self, flow: Flow) -> Flow:
        fits = dict(zip(Claim, self.fit[list(Genre).index(flow.genre or Genre.RECIPE)].tolist(), strict=True))

        def scaled(probability: float, claim: Claim) -> float:
            scale, bias = fits[claim]
            return 1 / (1 + exp(-scale * _log_odds(probability) - bias))

        def action(one: Action) -> Action:
            confidence = round(scaled(one.confidence or 0, _claim_of_actions(flow)), 4)
            place_confidence = round(scaled(one.place_confidence or 0, Claim.PLACE), 4)
            return replace(one, confidence=confidence, place_confidence=place_confidence)

        def gap(one: FoundGap) -> FoundGap:
            candidates = (
                replace(name, score=round(log(scaled(exp(name.score or 0), _claim_of(name.text))), 4))
                for name in one.candidates
            )
            return replace(one, candidates=tuple(candidates))

        return replace(flow, actions=tuple(map(action, flow.actions or ())), gaps=tuple(map(gap, flow.gaps)))


def _from_one_fit(calibration: Calibration, state: dict[str, torch.Tensor], prefix: str, *_: object) -> None:
    """An archive from an earlier release has one fit for the supplies, and one for the place."""
    if (old := state.get(f"{prefix}fit")) is not None and old.dim() == 2:
        state[f"{prefix}fit"] = fit = calibration.fit.clone()
        fit[:, [list(Claim).index(Claim.SUPPLIES), list(Claim).index(Claim.PLACE)]] = old.to(fit)


@TrainerCallback.register("calibrate_flow")
class FlowCalibrator(TrainerCallback):
    """Calibrates a flow model's confidences on the validation data, and saves the fit with each epoch.

    # Parameters

    serialization_dir : The run's folder, which the trainer gives.
    """

    def on_epoch(self, trainer: GradientDescentTrainer, metrics: dict[str, Any], *_: Any, **__: Any) -> None:
        fit = trainer.model.calibration.fit
        for row, genre in enumerate(Genre):
            for column, claim in enumerate(Claim):
                for part, name in enumerate(_fit_names(genre, claim)):
                    fit[row, column, part] = metrics.pop(f"validation_{name}", fit[row, column, part])


def outcomes(predicted: Flow, gold: Flow) -> Iterator[Outcome]:
    """Yields each probability that the gold can judge."""
    for judged in (*_of_actions(predicted, gold), *_of_gaps(predicted, gold)):
        yield Outcome(predicted.genre, *judged)


def fits(found: Sequence[Outcome]) -> dict[str, float]:
    """Returns each scale and bias that the outcomes bear on, by the name that the callback reads."""
    named: dict[str, float] = {}
    for claim in {one.claim for one in found}:
        all_kinds = [one for one in found if one.claim == claim]
        for genre in Genre:
            own = [one for one in all_kinds if one.genre == genre]
            named |= zip(
                _fit_names(genre, claim), _fitted(own if len(own) >= _FEWEST else all_kinds), strict=True
            )
    return named


def calibration_error(found: Sequence[Outcome]) -> float:
    """Returns the expected calibration error over ten bins of equal width."""
    probabilities, is_right = np.array([(one.probability, one.is_right) for one in found]).T
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, probabilities - is_right)).sum() / len(bins))


def _of_actions(predicted: Flow, gold: Flow) -> Iterator[tuple[Claim, float, bool]]:
    ours, theirs, listed = Replay.of(predicted), Replay.of(gold), set(range(len(gold.instructions.supplies)))
    verbs, right_links = answer_key(gold).verbs, answer_key(gold).links
    wrong_links = right_links and right_links ^ links_between(predicted, verbs)
    for action, effect in zip(ours.actions, ours.effects, strict=True):
        for index, answer in enumerate(theirs.actions):
            if overlap(action.span, answer.span):
                if listed:
                    is_right = effect.handled & listed == theirs.effects[index].handled & listed
                    yield Claim.SUPPLIES, action.confidence or 0, is_right
                elif wrong_links is not None:
                    yield Claim.LINKS, action.confidence or 0, all(one != index for _, one in wrong_links)
                if action.place and answer.place and Label.PLACES not in gold.unlabelled:
                    heads = {head(gold.instructions.text(one)) for one in (action.place, answer.place)}
                    yield Claim.PLACE, action.place_confidence or 0, len(heads) == 1
                break


def _of_gaps(predicted: Flow, gold: Flow) -> Iterator[tuple[Claim, float, bool]]:
    key = answer_key(gold)
    for gap in predicted.gaps:
        best, verb = gap.candidates[0], verb_before(gap, key.verbs)
        claim, probability = _claim_of(best.text), exp(best.score or 0)
        accepted = key.omitted.get(verb) if verb else None
        if claim == Claim.GAP:
            yield claim, probability, accepted is not None
        elif Label.FILLERS not in gold.unlabelled and accepted != ():
            yield claim, probability, accepted is not None and not misleads(best.text, accepted)


def _claim_of_actions(flow: Flow) -> Claim:
    return Claim.SUPPLIES if flow.instructions.supplies else Claim.LINKS


def _claim_of(filler: str) -> Claim:
    return Claim.GAP if filler in PLAIN_NAMES else Claim.NAME


def _fit_names(genre: Genre, claim: Claim) -> tuple[str, str]:
    return f"{genre}_{claim}_scale", f"{genre}_{claim}_bias"


def _fitted(found: Sequence[Outcome]) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    is_right = [one.is_right for one in found]
    if len(set(is_right)) < 2:
        return _UNCHANGED
    fit = LogisticRegression().fit([[_log_odds(one.probability)] for one in found], is_right)
    return (fit.coef_.item(), fit.intercept_.item()) if fit.coef_.item() > 0 else _UNCHANGED


def _log_odds(probability: float) -> float:
    return log(max(probability, _LEAST) / max(1 - probability, _LEAST))
