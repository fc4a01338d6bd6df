import json
import shutil

import pytest
from allennlp.predictors import Predictor

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats import read_paragraphs
from tests.support import DEV, TINY, call, read_jsonl, run, train, write_jsonl

RAIN = {
    "id": "rain",
    "sentences": ["Rain falls on the hill.", "The water runs into a lake."],
    "entities": ["water; rain"],
}
INPUTS = [
    RAIN,
    {
        "id": 7,
        "sentences": ["Crème 😀 goes in the café\u2019s bowl."],
        "entities": ["crème", "crème"],
        "prompt": "Why?",
    },
    {"sentences": ["Nothing is tracked."], "entities": []},
    *read_jsonl(DEV),
]


@pytest.fixture(scope="module")
def predictor(archive):
    return Predictor.from_path(archive)


def test_an_archive_predicts_from_any_folder_without_its_transformer(tmp_path):
    source = shutil.copytree(TINY, tmp_path / "source")
    train(tmp_path / "run", overrides={"model.transformer": {"name": str(source), "load_weights": False}})
    (tmp_path / "run/model.tar.gz").rename(tmp_path / "moved.tar.gz")
    shutil.rmtree(source), shutil.rmtree(tmp_path / "run")
    write_jsonl(tmp_path / "in.jsonl", INPUTS)
    arguments = ["moved.tar.gz", "in.jsonl", "--output-file", "out.jsonl", "--silent", "--batch-size", 3]
    run("allennlp", "predict", *arguments, cwd=tmp_path, env={"HF_HOME": str(tmp_path / "empty")})
    assert [output["id"] for output in read_jsonl(tmp_path / "out.jsonl")] == [
        "rain",
        7,
        None,
        "21",
        "22",
        "23",
        "24",
    ]


def test_output_layout(predictor):
    for output in predictor.predict_batch_json(INPUTS):
        assert output["format_version"] == 1
        assert set(output["summary"]) == {"inputs", "outputs", "conversions", "moves"}
        for entity in output["entities"]:
            assert len(entity["actions"]) == len(entity["confidence"]) == len(output["sentences"])
            assert len(entity["states"]) == len(output["sentences"]) + 1
            assert all(0 <= value <= 1 for value in entity["confidence"])
            for state, span in zip(entity["states"], entity["spans"], strict=True):
                assert state == output["sentences"][span[0]][span[1] : span[2]] if span else state in "-?"


def test_batch_size_changes_nothing(predictor):
    assert predictor.predict_batch_json(INPUTS) == [predictor.predict_json(one) for one in INPUTS]


def test_ids_and_labels_do_not_reach_the_model(predictor):
    labelled = read_jsonl(DEV)[0]
    plain = predictor.predict(labelled["sentence_texts"], labelled["participants"], labelled["prompt"])
    assert predictor.predict_json(labelled)["entities"] == plain["entities"]


def test_the_reader_gives_the_same_predictions_with_labels_or_without(predictor, tmp_path):
    instances = list(predictor._dataset_reader.read(write_jsonl(tmp_path / "mixed.jsonl", INPUTS)))
    assert predictor.predict_batch_instance(instances) == predictor.predict_batch_json(INPUTS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sentences": ["word " * 600]}, "sentence 1 of 1 has .* word pieces"),
        ({"entities": ["name " * 600]}, "name fills the encoder"),
        ({"sentences": []}, "no sentences"),
        ({"sentences": "Rain falls."}, "Write a list of strings"),
        ({"entities": [" ; "]}, "has no name"),
    ],
)
def test_errors_name_the_input(predictor, change, message):
    with pytest.raises(InputError, match=f'paragraph "rain": .*{message}'):
        predictor.predict_json(RAIN | change)


def test_a_bad_line_is_quoted_and_a_byte_order_mark_is_not_bad(predictor):
    assert predictor.load_line("\ufeff" + json.dumps(RAIN)) == RAIN
    with pytest.raises(InputError, match=r"line that starts .*rain.*not JSON"):
        predictor.load_line('{"id": "rain",')


def test_real_dev_paragraphs_are_predicted_exported_and_scored(archive, shared, tmp_path):
    data, output = shared / "data/propara", tmp_path / "dev.jsonl"
    dev = data / "grids.v1.dev.json"
    call("allennlp", "predict", archive, dev, "--use-dataset-reader", "--output-file", output, "--silent")
    assert [one["id"] for one in read_jsonl(output)] == [one.id for one in read_paragraphs(dev)]
    (tmp_path / "dev.tsv").write_text(run("cgli", "export", "propara", output).stdout)
    direct = run("cgli", "score", "propara", output, dev, "--json")
    exported = run(
        "cgli", "score", "propara", tmp_path / "dev.tsv", data / "leaderboard/dev/answers.tsv", "--json"
    )
    assert (exported.stdout, exported.stderr) == (direct.stdout, "")
