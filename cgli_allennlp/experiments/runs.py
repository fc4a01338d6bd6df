"""A training run in a folder. Asking for it again continues it, or does nothing if it is finished."""

import json
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.predictors import Predictor
from more_itertools import chunked
from tqdm import tqdm

from cgli_allennlp.experiments.scorecards import Scorecard
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text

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

    def predict(self, task: Scorecard, items: Sequence[Any], output: Path) -> list[Any]:
        """Predict into `output`, unless it has these items' predictions already."""
        stored = task.read_predictions(str(output)) if output.exists() else []
        if list(map(task.text, stored)) != list(map(task.text, items)):
            device = self._config["trainer"].get("cuda_device", -1)
            predictor = Predictor.from_path(self.archive, cuda_device=device, import_plugins=False)
            with replacing(output) as partial, partial.open("w") as file:
                for batch in chunked(tqdm(items, desc=f"predicting {output.name}"), _BATCH_SIZE):
                    outputs = predictor.predict_batch_instance(list(map(task.instance, batch)))
                    file.writelines(map(predictor.dump_line, outputs))
        return task.read_predictions(str(output))
