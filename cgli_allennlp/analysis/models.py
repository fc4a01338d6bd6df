"""The tasks' predictors, each loaded when it is first needed."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from allennlp.models import Model
from allennlp.predictors import Predictor

from cgli_allennlp.modules.pretrained_network import Pretrained
from cgli_allennlp.modules.word_knowledge import WordKnowledge
from cgli_allennlp.plugin.loading import ModelError, archive_config, open_archive
from cgli_allennlp.plugin.predictor import RecordPredictor
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.tasks import TASKS
from cgli_allennlp.trip.attributes import Attributes
from cgli_allennlp.trip.configuration import configured_attributes

TaskPredictor = TypeVar("TaskPredictor", bound=RecordPredictor)


class Models:
    """Loads predictors onto `cuda_device`. `archives` names, by task, those that replace the bundled ones."""

    def __init__(self, archives: Mapping[str, Path | str | None], cuda_device: int) -> None:
        self._archives = {task: Path(path) for task, path in archives.items() if path}
        for path in self._archives.values():
            if not path.exists():
                raise ModelError(f"{path}: there is no such model. Name a model.tar.gz.")
        self._device = cuda_device
        self._predictors: dict[str, RecordPredictor] = {}
        self._networks: list[Pretrained] = []
        self.words = WordKnowledge(self._networks, cuda_device)

    def load_named(self) -> None:
        """Loads the user's own archives, so that one that cannot load is known at once."""
        for task in self._archives:
            self.predictor(task)

    @cached_property
    def story_attributes(self) -> Attributes:
        """Reads them from the model's config, since most instructions never need the model itself."""
        return configured_attributes(archive_config(self._path("trip")).get("model", {}).get("attributes"))

    def predictor(self, task: str) -> RecordPredictor:
        """Returns the predictor of `task`, and loads it the first time."""
        if task not in self._predictors:
            path = self._path(task)
            archive = open_archive(path, self._device)
            if archive.model.default_predictor != TASKS[task].predictor:
                raise ModelError(f"{path}: this is not a {task} model. Name one that is.")
            self._share_bases(archive.model)
            self._predictors[task] = Predictor.from_archive(archive)
        return self._predictors[task]

    def typed(self, task: str, kind: type[TaskPredictor]) -> TaskPredictor:
        """Returns the same predictor as an instance of its own class, whose methods a stage calls."""
        predictor = self.predictor(task)
        assert isinstance(predictor, kind)
        return predictor

    def _path(self, task: str) -> Path:
        return self._archives.get(task) or model_path(task)

    def _share_bases(self, model: Model) -> None:
        """Holds each base model in memory once, however many bundles adapt it."""
        for network in (module for module in model.modules() if isinstance(module, Pretrained)):
            for loaded in self._networks:
                network.share_base_with(loaded)
            self._networks.append(network)
