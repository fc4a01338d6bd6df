"""The paper's data augmentation: train on gold, label more text, and train again on the mix."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from cgli_allennlp.experiments.runs import Config, Run
from cgli_allennlp.experiments.scorecards import ProParaScorecard
from cgli_allennlp.propara.formats import read_paragraphs


def self_train(
    teacher: Config, student: Config, unlabelled: Path, held_out: Sequence[Path], folder: Path
) -> Path:
    """Return the student's archive. Any silver data that the configs name gives way to the teacher's."""
    # Read first, so that a bad file does not cost a training run.
    paragraphs = read_paragraphs(unlabelled, need_text=True)
    excluded = {*map(str, held_out), *_held_out(teacher), *_held_out(student)}
    for path in excluded:
        read_paragraphs(path, need_text=True)

    first = Run(folder / "teacher", teacher | {"train_data_path": _gold(teacher)})
    first.train()
    # The name follows the text, so that a student of other text is not taken for this one.
    digest = hashlib.sha256(repr([paragraph.passage for paragraph in paragraphs]).encode()).hexdigest()
    silver = (folder / f"silver-{digest[:8]}.jsonl").resolve()
    first.predict(ProParaScorecard(), paragraphs, silver)

    mix = {"gold": _gold(student), "silver": str(silver), "held_out": sorted(excluded)}
    second = Run(folder / "student", student | {"train_data_path": mix})
    second.train()
    return second.archive


def _gold(config: Config) -> str:
    path = config["train_data_path"]
    return str(path["gold"] if isinstance(path, dict) else path)


def _held_out(config: Config) -> list[str]:
    mix = config["train_data_path"]
    paths = [config.get("validation_data_path"), config.get("test_data_path")]
    return [path for path in paths if path] + (mix["held_out"] if isinstance(mix, dict) else [])
