"""Counts the training data's transitions, which a model's constructor never sees."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import torch.distributed
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader
from allennlp.training import GradientDescentTrainer, TrainerCallback

from cgli_allennlp.modules.crf.prior_crf import PriorCrf

logger = logging.getLogger(__name__)

# A prior that would forbid a larger share of new sequences was counted from too few.
_RARE = 0.02
_SMOOTHING = 0.1
_ADVICE = 'To allow them, give the callback "count_transitions" a "smoothing", such as 0.1.'

# Each CRF's sequences of tags, by its name.
Sequences = dict[str, list[list[int]]]


@TrainerCallback.register("count_transitions")
class TransitionCounter(TrainerCallback):
    """Gives each CRF its prior, unless it came with one, and warns if the prior forbids ordinary sequences.

    # Parameters

    serialization_dir : The run's folder, which the trainer gives.
    smoothing : Is added to the count of every transition that makes sense, so that none of those is
        forbidden. A prior that came with the model keeps its scores, and loses only those bans. By default
        it is 0.1 for a prior that would forbid ordinary sequences, and 0 for any other.
    """

    def __init__(self, serialization_dir: str, smoothing: float | None = None) -> None:
        super().__init__(serialization_dir)
        if smoothing is not None and smoothing < 0:
            raise ConfigurationError("smoothing must be 0 or more.")
        self._smoothing = smoothing
        self._warnings: list[str] = []

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        awaiting = trainer.model.crfs_awaiting_prior()
        crfs = {name: crf for name, crf in trainer.model.crfs().items() if crf.has_prior} | awaiting
        if not crfs:
            return
        training, validation = _sequences(trainer.model, trainer.data_loader, crfs), Sequences()
        for name, crf in crfs.items():
            counts = crf.count_transitions(training[name]).to(trainer.cuda_device)
            if is_distributed():
                torch.distributed.all_reduce(counts)
            smoothing = self._smoothing
            if smoothing is None:
                is_strict = _is_too_strict(crf, training[name], name in awaiting)
                smoothing = _SMOOTHING if _in_any_process(is_strict, trainer.cuda_device) else 0.0
                logger.info("The prior of %s is smoothed by %g.", name, smoothing)
            if name in awaiting:
                crf.set_prior(counts, smoothing)
            elif smoothing:
                crf.lift_bans(counts, smoothing)
        # Validation data may have no labels.
        with suppress(ConfigurationError):
            validation = _sequences(trainer.model, trainer._validation_data_loader, crfs)
        self._warn_of_bans(crfs, training, "training", "Nothing is learned of their tags.")
        self._warn_of_bans(crfs, validation, "validation", "They can never be predicted.")
        if self._smoothing == 0 and not self._warnings:
            self._warn_of_little_data(awaiting, training)
        self._log_warnings(is_primary)

    def on_end(self, trainer: GradientDescentTrainer, *_: Any, is_primary: bool = True, **__: Any) -> None:
        # Again, since the log's start has long scrolled away.
        self._log_warnings(is_primary)

    def _warn_of_bans(self, crfs: dict[str, PriorCrf], sequences: Sequences, split: str, harm: str) -> None:
        banned = {name: crfs[name].count_forbidden(own) for name, own in sequences.items()}
        if any(banned.values()):
            self._warnings.append(
                f"The CRF's prior forbids {_worst(banned, sequences)} in the {split} data. {harm} {_ADVICE}"
            )

    def _warn_of_little_data(self, crfs: dict[str, PriorCrf], sequences: Sequences) -> None:
        """Leaving each sequence out in turn shows how often a new one would be forbidden."""
        lone = {name: crf.count_unlike_the_rest(sequences[name]) for name, crf in crfs.items()}
        lone = {name: count for name, count in lone.items() if count > _RARE * len(sequences[name])}
        if lone:
            self._warnings.append(
                f"The CRF's prior comes from little data: {_worst(lone, sequences)} have a transition that "
                f"no other has, so it will forbid about that share of new ones. {_ADVICE}"
            )

    def _log_warnings(self, is_primary: bool) -> None:
        for warning in self._warnings if is_primary else ():
            logger.warning(warning)


def _is_too_strict(crf: PriorCrf, sequences: list[list[int]], is_new: bool) -> bool:
    """A new prior is, if it comes from little data. One that came with the model is, if it bans the data."""
    if is_new:
        return crf.count_unlike_the_rest(sequences) > _RARE * len(sequences)
    return crf.count_forbidden(sequences) > 0


def _in_any_process(is_true: bool, device: torch.device) -> bool:
    votes = torch.tensor(int(is_true), device=device)
    if is_distributed():
        torch.distributed.all_reduce(votes)
    return bool(votes)


def _sequences(model: Any, loader: DataLoader | None, names: Iterable[str]) -> Sequences:
    tagged = [] if loader is None else list(map(model.tag_sequences, loader.iter_instances()))
    return {name: [tags for one in tagged for tags in one[name]] for name in names}


def _worst(counts: dict[str, int], sequences: Sequences) -> str:
    name, others = max(counts, key=counts.__getitem__), sum(map(bool, counts.values())) - 1
    rest = f" (and some of {others} other kinds)" if others else ""
    return f"{counts[name]} of the {len(sequences[name])} sequences of {name}{rest}"
