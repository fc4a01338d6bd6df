"""A training run in a folder. Asking for it again continues it, or does nothing if it is finished."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from more_itertools import chunked
from tqdm import tqdm

from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.plugin.input_field import InputField
from cgli_allennlp.tasks import DEFAULT_TASK, TASKS, Task

Config = dict[str, Any]

_BATCH_SIZE = 32


def load_config(path: Path, overrides: str) -> Config:
    read_text(path)
    try:
        return dict(Params.from_file(path, overrides).as_dict(quiet=True))
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())} Mend the config or --overrides.") from None


def load_configs(paths: Sequence[Path], overrides: str) -> dict[str, Config]:
    """Returns the configs by their files' stems, which name their runs."""
    if len({path.stem for path in paths}) < len(paths):
        raise InputError("two configs have the same file name, which names their runs. Rename one.")
    return {path.stem: load_config(path, overrides) for path in paths}


def task_name(configs: Mapping[str, Config]) -> str:
    """Returns the one task that all these configs are for."""
    by_predictor, tasks = {task.predictor: name for name, task in TASKS.items()}, {}
    for name, config in configs.items():
        if "type" not in config.get("model", {}):
            raise InputError(f'the config "{name}" has no model.type. Name a training config.')
        model, _ = Model.resolve_class_name(config["model"]["type"])
        if (predictor := model.default_predictor or DEFAULT_TASK.predictor) not in by_predictor:
            raise InputError(f'the config "{name}" is for {predictor}. Name one for {", ".join(TASKS)}.')
        tasks[name] = by_predictor[predictor]
    if len(set(tasks.values())) > 1:
        listed = ", ".join(f'"{name}" is for {task}' for name, task in tasks.items())
        raise InputError(f"the configs cannot be compared: {listed}. Give one task's configs at a time.")
    return tasks.popitem()[1]


def validation_metrics(config: Config) -> dict[str, int]:
    """Returns the metrics whose sum chooses the config's best epoch, each with its sign."""
    names = config.get("trainer", {}).get("validation_metric", "-loss")
    return {name[1:]: int(f"{name[0]}1") for name in ([names] if isinstance(names, str) else names)}


def digest(value: object) -> str:
    """Returns a short name for `value`, so that what was made from other data is not taken for its own."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]


class Run:
    def __init__(self, folder: Path, config: Config) -> None:
        self._folder, self._config = folder, config
        self.archive = folder / "model.tar.gz"
        # An interrupted run leaves an archive too, so that does not show that it finished.
        self._finished = folder / "finished"

    def train(self) -> None:
        saved = self._folder / "config.json"
        if saved.exists() and json.loads(read_text(saved)) != self._config:
            raise InputError(f"{self._folder} holds a run with other settings. Use a new folder.")
        if not self._finished.exists():
            train_model(Params(deepcopy(self._config)), self._folder, recover=self._folder.exists())
            self._finished.touch()

    def validation_score(self) -> float:
        """Returns what the config's validation metric was at the best epoch. Higher is better."""
        metrics, signs = (
            json.loads(read_text(self._folder / "metrics.json")),
            validation_metrics(self._config),
        )
        return float(sum(sign * metrics[f"best_validation_{name}"] for name, sign in signs.items()))

    def predict(self, task: Task, items: Sequence[Any], output: Path) -> list[Any]:
        """Predicts into `output`, unless it has these items' predictions already."""
        done = output.with_name(f".{output.name}.done")
        if not (output.exists() and done.exists() and read_text(done) == digest(items)):
            done.unlink(missing_ok=True)
            device = self._config["trainer"].get("cuda_device", -1)
            predictor = Predictor.from_path(self.archive, cuda_device=device, import_plugins=False)
            with replacing(output) as partial, partial.open("w") as file:
                for batch in chunked(tqdm(items, desc=f"predicting {output.name}"), _BATCH_SIZE):
                    instances = [Instance({task.field: InputField(item)}) for item in batch]
                    file.writelines(map(predictor.dump_line, predictor.predict_batch_instance(instances)))
            done.write_text(digest(items))
        return list(task.read(output))
