import json
from dataclasses import replace
from random import Random

import pytest

from cgli_allennlp.experiments.cross_validation import split_by_prompt
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.reader import ProParaReader
from tests.support import CPU, DEV, TINY_LAYERS, TINY_OVERRIDES, TRAIN, call, paragraph, read_jsonl


@pytest.mark.parametrize("seed", range(10))
def test_folds_share_no_prompt_and_lose_no_paragraph(seed):
    random = Random(seed)
    prompts = [f"Process {random.randrange(15)}?" for _ in range(60)]
    paragraphs = [replace(paragraph({"ice": "?,-"}, index), prompt=one) for index, one in enumerate(prompts)]
    folds = split_by_prompt(paragraphs, 4)
    assert sorted(one.id for fold in folds for one in fold) == list(range(60))
    assert sum(len({one.prompt for one in fold}) for fold in folds) == len(set(prompts))
    assert max(map(len, folds)) - min(map(len, folds)) <= max(map(prompts.count, prompts))


def test_each_paragraph_is_scored_by_a_model_that_never_saw_it(tmp_path):
    # The silver data is the gold again, so only the check for overlap keeps a fold out of its training.
    data = {"gold": str(TRAIN), "silver": str(TRAIN), "held_out": [str(DEV)]}
    changes = {"train_data_path": data, "trainer.num_epochs": 1, "dataset_reader.max_instances": 4}
    overrides = json.dumps(TINY_OVERRIDES | TINY_LAYERS | changes)
    command = ("cgli", "cross-validate", CPU, "-s", tmp_path, "--folds", 2, "-o", overrides)
    row = json.loads(call(*command, "--json").stdout)

    pooled = tmp_path / "pooled.jsonl"
    for run in (tmp_path / "cpu/fold-1", tmp_path / "cpu/fold-2"):
        trained_on = ProParaReader().paragraphs(
            json.loads((run / "config.json").read_text())["train_data_path"]
        )
        assert {one.id for one in trained_on}.isdisjoint(
            one["id"] for one in read_jsonl(run / "held_out.jsonl")
        )
        with pooled.open("a") as file:
            file.write((run / "held_out.jsonl").read_text())
    assert row["paragraphs"] == len(read_paragraphs(TRAIN))
    assert row["f1"] == json.loads(call("cgli", "score", "propara", pooled, TRAIN, "--json").stdout)["f1"]
    assert f"{100 * row['f1']:.1f}" in call(*command).stdout
    assert "at most that many folds" in call(*command, "--folds", 500, status=2).stderr
