"""Patches that shorten the stock commands' start, most of which is imports."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.host.stubs import deferred_imports, statistics_deferred


@patch(
    "allennlp.fairness.bias_direction",
    "allennlp.fairness.bias_mitigators",
    "allennlp.fairness.fairness_metrics",
    "allennlp.training.metrics.auc",
    "allennlp.training.metrics.evalb_bracketing_scorer",
    "allennlp.training.metrics.spearman_correlation",
)
def statistics_on_demand(module: ModuleType) -> Iterator[None]:
    """Fault: every start takes seconds to import scikit-learn and `scipy.stats`, which few metrics use."""
    # What else these modules import leads to transformers, which must not meet the stand-ins.
    import allennlp.nn.util
    import allennlp.training.metrics.metric  # noqa: F401

    with statistics_deferred():
        yield


@patch("allennlp.modules.transformer.activation_layer")
def assignment_solver_on_demand(module: ModuleType) -> Iterator[None]:
    """Fault: every start imports `scipy.optimize`, which transformers needs only to detect objects."""
    with deferred_imports("scipy.optimize"):
        yield


@contextmanager
def collector_paused() -> Iterator[None]:
    """Stops garbage collection for a while."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@patch("allennlp", "allennlp.commands", "allennlp.common.plugins")
def no_collection_during_imports(module: Any) -> Iterator[None]:
    """Fault: every start is slowed by garbage collection among the millions of objects that imports make."""
    with collector_paused():
        yield
        gc.freeze()
    if hasattr(module, "DEFAULT_PLUGINS"):
        module.import_plugins = collector_paused()(module.import_plugins)
    if module.__name__ == "allennlp":
        atexit.register(_unfreeze_for_triton)


def _unfreeze_for_triton() -> None:
    """Triton, which torch's CUDA builds load, would list its frozen objects as leaks at every exit."""
    if "triton" in sys.modules:
        gc.unfreeze()
