"""Reads data as a config does, which may be through a researcher's own reader."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from cgli_allennlp.experiments.runs import Config, digest
from cgli_allennlp.host.features.trust import distrust
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import parse_object
from cgli_allennlp.plugin.grader import Grader
from cgli_allennlp.plugin.loading import archive_config
from cgli_allennlp.propara.formats.json_records import to_json
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.tasks import TASKS, Task

# These shape a training pass. A score is of whole items, and of all of them.
_TRAINING_KEYS = ("max_instances", "entities_per_instance")


def validation_reader(config: Config) -> Any:
    """Returns the settings of the reader that the toolkit validates with."""
    return config.get("validation_dataset_reader") or training_reader(config)


def training_reader(config: Config) -> Any:
    if "dataset_reader" not in config:
        raise InputError("the config has no dataset_reader. Name a training config.")
    return config["dataset_reader"]


def read_items(task: Task, reader: Any, path: Any) -> list[Any]:
    """Returns the items that a reader with these settings finds at a config's data `path`."""
    settings = {key: value for key, value in _as_mapping(reader).items() if key not in _TRAINING_KEYS}
    instances = list(DatasetReader.from_params(Params(deepcopy(settings))).read(path))
    if not instances or not all(task.field in instance.fields for instance in instances):
        raise InputError(
            f'{path}: the reader "{settings.get("type")}" finds no {task.field} here. '
            "Check the file, and that the reader is for this task."
        )
    return [instance[task.field].metadata for instance in instances]


def read_gold(task: Task, scorer: Grader, reader: Any, path: Any) -> list[Any]:
    """Reads as `read_items` does, and refuses data that could not be scored after training."""
    items = read_items(task, reader, path)
    with located(str(path)):
        return scorer.checked_gold(items)


def named_reader(name: str) -> Any:
    """Returns a reader's settings from its registered name, from JSON, or from an archive that used it."""
    if name.lstrip().startswith("{"):
        with located("--reader"):
            return parse_object(name)
    if name in DatasetReader.list_available() or not Path(name).exists():
        return name
    config = archive_config(Path(name))
    with located(name):
        distrust(config, name)
        return validation_reader(config)


class ReadingScorer:
    """Stands for a `scorer`, and reads the `gold` and any answers in its format through a `reader`."""

    def __init__(self, scorer: Grader, task: Task, reader: Any, gold: Path) -> None:
        self._scorer, self._task, self._reader, self._gold = scorer, task, reader, gold

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scorer, name)

    def preview(self, path: Path) -> None:
        if not self._is_like_gold(path):
            self._scorer.preview(path)

    def read_gold(self, path: Path) -> list[Any]:
        return read_items(self._task, self._reader, str(path))

    def read_answers(self, path: Path, gold: Mapping[str, Any], faults: Faults) -> list[Any]:
        if not self._is_like_gold(path):
            return self._scorer.read_answers(path, gold, faults)
        items = self.read_gold(path)
        # Pairing gives them the form of the scorer's answers.
        return [answer for answer, _ in self._scorer.paired(items, items)]

    def _is_like_gold(self, path: Path) -> bool:
        """A predictor's output is in our format, whatever its file is called."""
        if path.suffix != self._gold.suffix or not path.is_file():
            return path.suffix == self._gold.suffix
        with path.open("rb") as file:
            return b'"format_version"' not in file.readline()


def training_parts(config: Config) -> dict[str, Any]:
    """Returns a ProPara config's "gold" path, and its "silver" and "held_out" ones if it mixes data."""
    path = config.get("train_data_path")
    if path is None:
        raise InputError("the config has no train_data_path. Name a training config.")
    return dict(path) if isinstance(path, Mapping) else {"gold": path}


def read_paragraphs_with(reader: Any, paths: Sequence[Any]) -> list[Paragraph]:
    return [paragraph for path in paths for paragraph in read_items(TASKS["propara"], reader, path)]


def trained_on(
    config: Config,
    folder: Path,
    gold: Sequence[Paragraph],
    silver: Sequence[Paragraph] = (),
    held_out: Sequence[Paragraph] = (),
) -> Config:
    """Returns the `config` with these paragraphs as its training data, which it writes to the `folder`.

    They are in our format, so our reader takes the place of a researcher's own, which still validates.
    """
    data: Any = _written(gold, folder, "gold")
    if silver:
        unseen = [_written(held_out, folder, "held_out")] if held_out else []
        data = {"gold": data, "silver": _written(silver, folder, "silver"), "held_out": unseen}
    settings = {
        key: value for key, value in _as_mapping(training_reader(config)).items() if key in _TRAINING_KEYS
    }
    return config | {
        "train_data_path": data,
        "dataset_reader": {"type": "propara", **settings},
        "validation_dataset_reader": validation_reader(config),
    }


def _as_mapping(reader: Any) -> Mapping[str, Any]:
    return {"type": reader} if isinstance(reader, str) else reader


def _written(paragraphs: Sequence[Paragraph], folder: Path, name: str) -> str:
    text = "".join(json.dumps(to_json(paragraph)) + "\n" for paragraph in paragraphs)
    path = folder.resolve() / f"{name}-{digest(text)}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_text(text)
    return str(path)
