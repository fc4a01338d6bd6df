import json

import pytest

from tests.support import DEV, read_jsonl, run, write_jsonl


@pytest.mark.parametrize("name", ["cgli.test", "prostruct.test", "dummy-predictions", "answers"])
def test_scores_equal_the_official_scorers(shared, name):
    oracles = json.loads((shared / "oracles/expected.json").read_text())
    (oracle,) = (one for one in oracles if one["predictions"].endswith(f"/{name}.tsv"))
    files = [shared / oracle["predictions"], shared / oracle["gold"]]
    result = run(
        "cgli",
        "score",
        "propara",
        *files,
        "--json",
        "--sentence-level",
        shared / "data/propara/sentence_level",
    )
    assert json.loads(result.stdout).items() >= oracle["scores"].items()
    assert ("in 168 rows" in result.stderr) == (name == "prostruct.test")


def test_the_default_output_is_a_table():
    (overall,) = (
        line for line in run("cgli", "score", "propara", DEV, DEV).stdout.splitlines() if "overall" in line
    )
    assert overall.count("1.000") == 3


def test_bad_input_gives_one_message_and_status_2(tmp_path):
    fewer = write_jsonl(tmp_path / "fewer.jsonl", read_jsonl(DEV)[1:])
    result = run("cgli", "score", "propara", fewer, DEV, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert result.stderr.startswith(f"error: {fewer}") and 'missing: "21"' in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["score", "propara", DEV, DEV]])
def test_light_commands_load_no_heavy_library(arguments):
    log = run("cgli", *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported and imported.isdisjoint(
        {"torch", "allennlp", "scipy", "spacy", "transformers"}
    )
