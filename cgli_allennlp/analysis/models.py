"""The three predictors, each loaded when it is first needed."""

from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from cgli_allennlp.io.errors import InputError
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
            import_plugins()
            path = self._archives[task]
            try:
                archive = load_archive(path, cuda_device=self._device)
            except (ConfigurationError, InputError) as error:
                raise ModelError(str(error)) from None
            if archive.model.default_predictor != PREDICTORS[task]:
                raise ModelError(f"{path}: this is not a {task} model. Name one that is.")
            self._predictors[task] = Predictor.from_archive(archive)
        return self._predictors[task]

    def model(self, task: str) -> Any:
        return self.predictor(task)._model
