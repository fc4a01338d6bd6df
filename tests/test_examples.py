import json

from tests.support import ROOT, call, predict, read_jsonl

PLUGIN = ("--include-package", "my_plugin")


def test_the_outside_plugin_trains_and_predicts(tmp_path, monkeypatch):
    call("cgli", "init", tmp_path)
    monkeypatch.chdir(tmp_path / "examples")
    call("allennlp", "train", "lab_logs.jsonnet", "-s", tmp_path / "run", "--include-package", "my_plugin")
    output = predict(
        tmp_path / "run/model.tar.gz",
        "lab_logs.csv",
        tmp_path,
        "--use-dataset-reader",
        "--include-package",
        "my_plugin",
    )
    assert [
        (one["entities"][0]["name"], len(one["entities"][0]["states"])) for one in read_jsonl(output)
    ] == [("serum", 4), ("powder", 4), ("slide", 3)]

    def score(answers, reader):
        command = ("cgli", "score", "propara", answers, "lab_logs.csv", "--reader", reader, *PLUGIN, "--json")
        return json.loads(call(*command).stdout)

    assert score("lab_logs.csv", "lab_log")["f1"] == 1
    assert score(output, tmp_path / "run/model.tar.gz") == score(output, '{"type": "lab_log"}')
    assert score(output, "lab_log")["f1"] < 1


def test_the_experiments_read_with_the_outside_reader(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    more = tmp_path / "more.csv"
    more.write_text("log,sample,step,place\n4,agar,Pour the agar into a dish.,dish\n")
    overrides = json.dumps({"validation_data_path": "lab_logs.csv", "trainer.num_epochs": 1})
    common = ("lab_logs.jsonnet", "-s", tmp_path / "runs", *PLUGIN, "-o", overrides)
    assert json.loads(call("cgli", "seeds", *common, "--seeds", 1, "--json").stdout)["gold_moves"] > 0
    assert (
        json.loads(call("cgli", "cross-validate", *common, "--folds", 2, "--json").stdout)["paragraphs"] == 3
    )
    student = call("cgli", "self-train", *common, more).stdout.strip()
    (silver,) = read_jsonl(tmp_path / "runs/teacher/silver.jsonl")
    assert silver["entities"][0]["name"] == "agar" and student.endswith("student/model.tar.gz")


def test_init_writes_configs_that_train_and_replaces_nothing(tmp_path):
    call("cgli", "init", tmp_path)
    call(
        "allennlp",
        "train",
        tmp_path / "fixtures/trip/experiment.jsonnet",
        "-s",
        tmp_path / "run",
        "--dry-run",
    )
    (tmp_path / "samples/bread.md").write_text("Mine.")
    assert "bread.md differs from ours" in call("cgli", "init", tmp_path, status=2).stderr
    assert (tmp_path / "samples/bread.md").read_text() == "Mine."
