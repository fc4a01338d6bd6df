import json
import shutil

import pytest

from cgli_allennlp.host.features.evaluation import _paths_in
from tests.support import ARCHIVES, FIXTURES, call

MODEL, DEV = ARCHIVES / "trip.tar.gz", FIXTURES / "trip/dev.jsonl"


def evaluate(data, folder, *options):
    call("allennlp", "evaluate", MODEL, data, "--output-file", folder / "scores.json", *options)
    return json.loads((folder / "scores.json").read_text())


def test_a_batch_size_replaces_the_sampler_and_a_path_may_have_a_comma(tmp_path):
    sampled = {"validation_data_loader": {"batch_sampler": {"type": "story_families"}}}
    expected = evaluate(DEV, tmp_path, "-o", json.dumps(sampled))
    copy = shutil.copy(DEV, tmp_path / "dev, again.jsonl")
    found = evaluate(copy, tmp_path, "-o", json.dumps(sampled), "--batch-size", 2)
    assert found | {"loss": 0} == pytest.approx(expected | {"loss": 0}, abs=1e-3)


@pytest.mark.parametrize(
    "paths",
    [
        ["www.json#dev,cloze"],
        ["www.json#dev,cloze", "www.json#test,order"],
        ["www.json#dev", "other"],
        ["www.json#dev", "missing.json"],
        ["www.json", "missing"],
        ["squad#dev", "glue"],
    ],
)
def test_commas_still_separate_files(paths, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("www.json", "other"):
        (tmp_path / name).touch()
    assert _paths_in(",".join(paths)) == paths
