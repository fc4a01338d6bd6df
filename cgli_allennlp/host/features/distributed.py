"""Patches that keep distributed training right."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from itertools import islice
from types import SimpleNamespace
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.scope import is_our_config
from cgli_allennlp.host.stubs import patched_attribute

logger = logging.getLogger(__name__)


@contextmanager
def _as_single_process() -> Iterator[None]:
    """Inside, AllenNLP's `is_distributed()` is false, so readers do not shard and metrics do not sum."""
    from allennlp.common import util

    with patched_attribute(util, "dist", SimpleNamespace(is_available=lambda: False)):
        yield


@patch("allennlp.commands.train")
def unsharded_validation(module: Any) -> Iterator[None]:
    """Ours: every process of a distributed run gets all of the validation and test data.

    AllenNLP's metrics meet after every batch, so a pass over shards has to stop with the shortest one.
    """
    yield
    from allennlp.common.util import is_distributed
    from allennlp.data import DatasetReader

    from_params, shard_iterable = module.TrainModel.from_params.__func__, DatasetReader.shard_iterable

    @wraps(from_params)
    def build_with_unsharded_reader(cls: Any, params: Any, **extras: Any) -> Any:
        # `from_params` calls itself once it has chosen a constructor.
        if not is_distributed() or "constructor_to_call" in extras or not is_our_config(params.params):
            return from_params(cls, params, **extras)
        # A worker process trains this one model.
        DatasetReader.shard_iterable = shard_if_built_distributed
        settings = params.pop("validation_dataset_reader", None) or params.duplicate().pop("dataset_reader")
        with _as_single_process():
            reader = DatasetReader.from_params(settings, **extras)
        loop = from_params(cls, params, validation_dataset_reader=reader, **extras)
        if hasattr(loop.trainer, "_validation_loss"):
            _validate_as_single_process(loop.trainer)
        # Only the first process scores the test data, after the others have left.
        loop.finish = _as_single_process()(loop.finish)
        return loop

    @wraps(shard_iterable)
    def shard_if_built_distributed(self: Any, iterable: Any) -> Any:
        with nullcontext() if self._distributed_info else _as_single_process():
            return shard_iterable(self, iterable)

    module.TrainModel.from_params = classmethod(build_with_unsharded_reader)


def _validate_as_single_process(trainer: Any) -> None:
    import torch.distributed
    from allennlp.common.util import is_distributed

    model, validation_loss, get_metrics = trainer.model, trainer._validation_loss, trainer.model.get_metrics

    def validate(epoch: int) -> Any:
        # Only a model whose weights are sharded needs the processes to keep in step.
        keeps_in_step = trainer._ddp_wrapped_model.is_sharded
        with _as_single_process(), patched_attribute(trainer, "_distributed", keeps_in_step):
            return validation_loss(epoch)

    def get_agreed_metrics(reset: bool = False) -> Any:
        if model.training or not is_distributed():
            return get_metrics(reset)
        with _as_single_process():
            metrics = [get_metrics(reset)]
        # A difference in rounding must not make one process stop early and another go on.
        torch.distributed.broadcast_object_list(metrics, src=0)
        return metrics[0]

    trainer._validation_loss, model.get_metrics = validate, get_agreed_metrics


@patch("allennlp.training.gradient_descent_trainer")
def equal_epochs(module: Any) -> Iterator[None]:
    """Fault: processes with unequal shards plan unequal learning rates, so their weights drift apart."""
    yield
    build = module.GradientDescentTrainer.from_partial_objects.__func__

    @wraps(build)
    def build_with_equal_epochs(cls: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("distributed") and "data_loader" in kwargs:
            kwargs["data_loader"] = _cut_to_shortest(kwargs["data_loader"])
        return build(cls, *args, **kwargs)

    module.GradientDescentTrainer.from_partial_objects = classmethod(build_with_equal_epochs)


@patch("allennlp.training.gradient_descent_trainer")
def frozen_before_wrapping(module: Any) -> Iterator[None]:
    """Fault: `no_grad` freezes weights after the model is wrapped, which crashes distributed training."""
    yield
    build = module.GradientDescentTrainer.from_partial_objects.__func__

    @wraps(build)
    def build_frozen(cls: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("distributed") and "model" in kwargs:
            for name, parameter in kwargs["model"].named_parameters():
                # The toolkit matches the wrapper's names, which have a prefix.
                names = (name, f"module.{name}")
                if any(re.search(pattern, one) for pattern in kwargs.get("no_grad") or () for one in names):
                    parameter.requires_grad_(False)
        return build(cls, *args, **kwargs)

    module.GradientDescentTrainer.from_partial_objects = classmethod(build_frozen)


@patch("allennlp.training.util")
def null_data_paths(module: Any) -> Iterator[None]:
    """Fault: a distributed run tries to read a validation or test path that is null."""
    yield
    loaders_from = module.data_loaders_from_params

    @wraps(loaders_from)
    def loaders_of_given_paths(params: Any, *args: Any, **kwargs: Any) -> Any:
        for key in ("validation_data_path", "test_data_path"):
            if params.params.get(key) is None:
                params.params.pop(key, None)
        return loaders_from(params, *args, **kwargs)

    module.data_loaders_from_params = loaders_of_given_paths


def _cut_to_shortest(loader: Any) -> Any:
    from allennlp.common.checks import ConfigurationError
    from allennlp.nn.util import dist_reduce
    from torch.distributed import ReduceOp

    try:
        own = len(loader)
    except TypeError:
        # A lazy loader has no length, so no schedule is planned from it.
        return loader
    shortest = dist_reduce(own, ReduceOp.MIN)
    if not shortest:
        raise ConfigurationError("One of the processes has no training data. Use fewer, or add data.")
    if own == shortest:
        return loader
    logger.warning("This process has %d batches and another %d, so it uses %d.", own, shortest, shortest)
    return _CutLoader(loader, shortest)


class _CutLoader:
    """A data loader that ends each epoch after a given number of batches."""

    def __init__(self, loader: Any, length: int) -> None:
        self._loader, self._length = loader, length

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return islice(self._loader, self._length)
