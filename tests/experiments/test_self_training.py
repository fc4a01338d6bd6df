import json
from pathlib import Path

import pytest
from allennlp.training import GradientDescentTrainer

from cgli_allennlp.experiments.runs import load_config
from cgli_allennlp.experiments.self_training import self_train
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.reader import ProParaReader
from tests.support import DEV, EXPERIMENT, TRAIN, read_jsonl, run, write_jsonl

UNSEEN = TRAIN.with_name("unseen.jsonl")


def test_the_student_trains_on_gold_and_the_teachers_labels(tmp_path):
    unlabelled = write_jsonl(tmp_path / "more.jsonl", [*read_jsonl(UNSEEN), read_jsonl(DEV)[0]])
    result = run(
        "cgli", "self-train", EXPERIMENT, unlabelled, "-s", tmp_path, "-o", '{"trainer.num_epochs": 1}'
    )
    assert result.stdout == f"{tmp_path}/student/model.tar.gz\n"
    mix = ProParaReader().paragraphs(
        json.loads((tmp_path / "student/config.json").read_text())["train_data_path"]
    )
    # The dev paragraph was labelled too, and then left out.
    assert [one.id for one in mix] == [*map(str, range(1, 21)), "cheese"]
    assert mix[-1].entities[0].confidence


def test_it_resumes_where_it_stopped(tmp_path, monkeypatch):
    config = load_config(EXPERIMENT, '{"dataset_reader.max_instances": 4}')
    batch_outputs, trained, stop_at = GradientDescentTrainer.batch_outputs, [], [13]

    def count_and_interrupt(trainer, batch, for_training):
        if for_training:
            trained.append(Path(trainer._serialization_dir).name)
            if len(trained) in stop_at:
                raise KeyboardInterrupt
        return batch_outputs(trainer, batch, for_training)

    monkeypatch.setattr(GradientDescentTrainer, "batch_outputs", count_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        self_train(config, config, UNSEEN, [], tmp_path)
    for _ in range(2):
        assert self_train(config, config, UNSEEN, [], tmp_path).exists()
    assert trained == ["teacher"] * 8 + ["student"] * 9

    with pytest.raises(InputError, match="other settings"):
        self_train(config | {"random_seed": 1}, config, UNSEEN, [], tmp_path)
