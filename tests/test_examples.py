from tests.support import call, predict, read_jsonl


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
