"""The paper's data augmentation: train on gold, label more text, and train again on the mix."""

from collections.abc import Sequence
from pathlib import Path

from cgli_allennlp.experiments.config_data import (
    read_paragraphs_with,
    trained_on,
    training_parts,
    training_reader,
    validation_reader,
)
from cgli_allennlp.experiments.runs import Config, Run, task_name
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.types import Paragraph
from cgli_allennlp.tasks import TASKS


def self_train(
    teacher: Config, student: Config, unlabelled: Path, held_out: Sequence[Path], folder: Path
) -> Path:
    """Returns the student's archive. Any silver data that the configs name gives way to the teacher's."""
    if task_name({"teacher": teacher, "student": student}) != "propara":
        raise InputError("only ProPara's configs are self-trained. Name one of those.")
    # Read first, so that a bad file does not cost a training run.
    paragraphs = read_paragraphs_with(training_reader(teacher), [str(unlabelled)])
    gold = read_paragraphs_with(training_reader(student), [training_parts(student)["gold"]])
    named = read_paragraphs_with(validation_reader(teacher), list(map(str, held_out)))
    unseen = list(dict.fromkeys([*named, *_held_out(teacher), *_held_out(student)]))

    first = Run(folder / "teacher", teacher | {"train_data_path": training_parts(teacher)["gold"]})
    first.train()
    silver = first.predict(TASKS["propara"], paragraphs, first.archive.with_name("silver.jsonl"))
    second = Run(folder / "student", trained_on(student, folder, gold, silver, unseen))
    second.train()
    return second.archive


def _held_out(config: Config) -> list[Paragraph]:
    scored = list(filter(None, map(config.get, ("validation_data_path", "test_data_path"))))
    return [
        *read_paragraphs_with(validation_reader(config), scored),
        *read_paragraphs_with(training_reader(config), training_parts(config).get("held_out", ())),
    ]
