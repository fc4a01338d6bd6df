"""The three predictors, each loaded when it is first needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers.utils import logging as transformers_logging

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.toolkit import load_plugins
from cgli_allennlp.pretrained import model_path

PREDICTORS = {"propara": "propara", "trip": "trip", "implicit": "implicit_references"}


class ModelError(InputError):
    """A model could not be loaded, which is no fault of the document at hand."""


class Models:
    def __init__(self, archives: dict[str, Path | str | None], cuda_device: int) -> None:
        self._archives = {task: Path(archives.get(task) or model_path(task)) for task in PREDICTORS}
        for path in self._archives.values():
            if not path.exists():
                raise ModelError(f"{path}: there is no such model. Name a model.tar.gz.")
        self._device = cuda_device
        self._predictors: dict[str, Any] = {}

    def predictor(self, task: str) -> Any:
        if task not in self._predictors:
            load_plugins()
            path = self._archives[task]
            try:
                with _quiet_loading():
                    archive = load_archive(path, cuda_device=self._device)
            except (ConfigurationError, InputError) as error:
                raise ModelError(str(error)) from None
            if archive.model.default_predictor != PREDICTORS[task]:
                raise ModelError(f"{path}: this is not a {task} model. Name one that is.")
            self._predictors[task] = Predictor.from_archive(archive)
        return self._predictors[task]

    def model(self, task: str) -> Any:
        return self.predictor(task)._model


@contextmanager
def _quiet_loading() -> Iterator[None]:
    """Downloads keep their progress bars. Reports on unused heads would only worry a reader."""
    verbosity, had_bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    had_download_bars = not are_progress_bars_disabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    if had_download_bars:
        enable_progress_bars()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()
