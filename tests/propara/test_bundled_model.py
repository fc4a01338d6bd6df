"""The shipped model, as users run it. These tests download its base model once."""

import json
import tarfile
import tomllib
from pathlib import Path

import pytest
from allennlp.common import Params

from tests.support import CPU, FIXTURES, call, read_jsonl, run


@pytest.fixture(scope="module")
def bundled():
    return Path(run("cgli", "model", "propara").stdout.strip())


@pytest.fixture(scope="module")
def settings(bundled):
    with tarfile.open(bundled) as archive:
        return json.load(archive.extractfile("config.json"))["model"]


@pytest.fixture(scope="module")
def predict(bundled, bundled_analyzer, tmp_path_factory):
    def predict_file(path, *options):
        output = tmp_path_factory.mktemp("bundled") / "out.jsonl"
        call("allennlp", "predict", bundled, path, "--output-file", output, "--silent", *options)
        return output

    return predict_file


def test_it_is_small_and_is_the_cpu_config(bundled, settings):
    assert bundled.stat().st_size < 12_000_000
    expected = Params.from_file(CPU)["model"].as_dict(quiet=True)
    base = expected["transformer"]
    base["revision"] = base["revision"][base["name"]]
    assert settings == expected | {"transformer": settings["transformer"] | expected["transformer"]}


def test_it_tracks_an_unseen_paragraph(predict):
    (grid,) = read_jsonl(predict(FIXTURES / "propara/unseen.jsonl"))
    assert grid["entities"][1]["actions"] == ["NONE", "CREATE", "MOVE", "DESTROY"]
    assert grid["entities"][1]["states"][3] == "cellar"
    assert (grid["summary"]["inputs"], grid["summary"]["outputs"]) == ([0], [2])


def test_it_keeps_its_dev_score_and_no_answer_depends_on_the_batch(bundled, predict, shared):
    dev = shared / "data/propara/grids.v1.dev.tsv"
    together = predict(dev, "--use-dataset-reader")
    scores = json.loads(run("cgli", "score", "propara", together, dev, "--json").stdout)
    card = tomllib.loads(bundled.with_name("scores.toml").read_text())["tables"][0]
    assert 100 * scores["f1"] == pytest.approx(card["Dev"]["f1"], abs=1)
    alone = predict(dev, "--use-dataset-reader", "--batch-size", 1)
    assert [one["summary"] for one in read_jsonl(alone)] == [one["summary"] for one in read_jsonl(together)]
