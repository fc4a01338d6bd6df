"""Patches that let `--recover` finish a killed run with the weights of an unbroken one."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cgli_allennlp.host.compat.weights import numpy_numbers_allowed
from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_ours
from cgli_allennlp.io.atomic import replacing

_RANDOM_STATES = "random_states"


class _AtomicTorch:
    """One module's view of torch, in which a file is saved atomically."""

    def __init__(self, torch: Any) -> None:
        self._torch = torch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._torch, name)

    def save(self, value: object, path: str) -> None:
        with replacing(Path(path)) as partial, partial.open("wb") as file:
            self._torch.save(value, file)


@patch("allennlp.training.checkpointer")
def atomic_checkpoints(module: Any) -> Iterator[None]:
    """Fault: a killed run can leave half a checkpoint, from which it then cannot recover."""
    yield
    module.torch = _AtomicTorch(module.torch)
    find_all = module.Checkpointer._find_all_checkpoints

    def find_whole(self: Any) -> set[tuple[int, int]]:
        return {point for point in find_all(self) if Path(self._training_state_path(*point)).exists()}

    module.Checkpointer._find_all_checkpoints = find_whole


@patch("allennlp.training.moving_average")
def recovered_average(module: Any) -> Iterator[None]:
    """Fault: a recovered moving average follows the checkpoint's unchanging copies of the weights."""
    yield

    def load_state_dict(self: Any, state: dict[str, Any]) -> None:
        for name, shadow in self._shadows.items():
            shadow.copy_(state["shadows"][name])

    module.MovingAverage.load_state_dict = load_state_dict


@patch("allennlp.training.gradient_descent_trainer")
def recovered_best_epoch(module: Any) -> Iterator[None]:
    """Fault: a run that is killed just after a checkpoint loses its best weights and its early stop."""
    yield
    module.torch = _AtomicTorch(module.torch)
    restore = module.GradientDescentTrainer._maybe_restore_checkpoint

    def restore_and_finish_epoch(self: Any) -> None:
        restore(self)
        if _epoch_checkpoint(self):
            _finish_epoch(self)

    module.GradientDescentTrainer._maybe_restore_checkpoint = restore_and_finish_epoch


@patch("allennlp.training.gradient_descent_trainer")
def exact_recovery(module: Any) -> Iterator[None]:
    """Ours: a checkpoint holds the random generators, so a recovered run ends as an unbroken one does."""
    yield
    trainer = module.GradientDescentTrainer
    get_state, restore, train_epoch = (
        trainer.get_checkpoint_state,
        trainer._maybe_restore_checkpoint,
        trainer._train_epoch,
    )

    def get_checkpoint_state(self: Any) -> Any:
        # Only at an epoch's end do all processes come here together, and only those states are restored.
        if self._batches_in_epoch_completed or not is_ours(self.model):
            return get_state(self)
        states = [_random_state()] * (module.dist.get_world_size() if self._distributed else 1)
        if self._distributed:
            module.dist.all_gather_object(states, _random_state())
        if checkpoint := get_state(self):
            checkpoint.trainer_state[_RANDOM_STATES] = states
        return checkpoint

    def maybe_restore_checkpoint(self: Any) -> None:
        restore(self)
        if is_ours(self.model) and (latest := _epoch_checkpoint(self)):
            with numpy_numbers_allowed():
                states = module.torch.load(latest[1], map_location="cpu", mmap=True).get(_RANDOM_STATES, [])
            rank = module.dist.get_rank() if self._distributed else 0
            self._recovered_random_state = states[rank] if rank < len(states) else None

    def train_one_epoch(self: Any, epoch: int) -> Any:
        if epoch == self._start_after_epochs_completed and (
            state := getattr(self, "_recovered_random_state", None)
        ):
            _set_random_state(state)
        return train_epoch(self, epoch)

    trainer.get_checkpoint_state = get_checkpoint_state
    trainer._maybe_restore_checkpoint = maybe_restore_checkpoint
    trainer._train_epoch = train_one_epoch


def _epoch_checkpoint(trainer: Any) -> Any:
    """Returns the files of the checkpoint that was just restored, if it is from the end of an epoch."""
    if trainer._checkpointer and not trainer._start_after_batches_in_epoch_completed:
        return trainer._checkpointer.find_latest_checkpoint()
    return None


def _finish_epoch(trainer: Any) -> None:
    """Do again what follows a checkpoint, since the run may have died in between."""
    tracker, done = trainer._metric_tracker, trainer._start_after_epochs_completed
    if tracker.should_stop_early():
        trainer._num_epochs = done
    if trainer._ddp_wrapped_model is not None and trainer._ddp_wrapped_model.is_sharded:
        return
    # The folder may have moved since.
    best = Path(trainer._serialization_dir, "best.th")
    is_best = trainer._validation_data_loader is None or (
        tracker.is_best_so_far() and tracker._epoch_number == done
    )
    if is_best and trainer._primary:
        average = trainer._moving_average
        if average:
            average.assign_average_value()
        trainer._save_model_state(str(best))
        if average:
            average.restore()
    trainer._best_model_filename = str(best) if is_best or best.exists() else None


def _random_state() -> dict[str, Any]:
    """In plain types, which is all that torch agrees to load."""
    import numpy
    import torch

    kind, keys, *rest = numpy.random.get_state()
    return {
        "python": random.getstate(),
        "numpy": (kind, list(map(int, keys)), *rest),
        "torch": torch.get_rng_state().tolist(),
        "cuda": torch.cuda.get_rng_state().tolist() if torch.cuda.is_initialized() else None,
    }


def _set_random_state(state: dict[str, Any]) -> None:
    import numpy
    import torch

    random.setstate(state["python"])
    numpy.random.set_state(state["numpy"])
    torch.set_rng_state(torch.tensor(state["torch"], dtype=torch.uint8))
    if state["cuda"] and torch.cuda.is_initialized():
        torch.cuda.set_rng_state(torch.tensor(state["cuda"], dtype=torch.uint8))
