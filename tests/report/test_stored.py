"""`cgli report` on prediction files in which some inputs failed."""

import re

import pytest

from tests.support import FIXTURES, call, read_jsonl, run, write_jsonl

OUTPUTS = FIXTURES / "outputs/v1"
TASKS = ["propara", "trip", "implicit_references"]


def failed(identifier):
    return {"format_version": 1, "id": identifier, "error": "in.jsonl, line 9: this is not JSON."}


def titles(path, *options):
    call("cgli", "report", path, *options, "-o", path.with_suffix(".html"))
    return re.findall(r"<h1>(.*?)</h1>", path.with_suffix(".html").read_text())


@pytest.mark.parametrize("place", [0, 1, 99], ids=["first", "second", "last"])
@pytest.mark.parametrize("task", [*TASKS, "analysis"])
def test_a_failure_is_shown_in_its_place(task, place, tmp_path):
    records = read_jsonl(OUTPUTS / f"{task}.jsonl")
    expected = titles(write_jsonl(tmp_path / "a.jsonl", records))
    records.insert(place, failed("lost"))
    expected.insert(place, "lost")
    assert titles(write_jsonl(tmp_path / "a.jsonl", records)) == expected
    assert "Error: in.jsonl, line 9: this is not JSON" in call("cgli", "report", tmp_path / "a.jsonl").stdout


@pytest.mark.parametrize("task", TASKS)
def test_against_gold_the_failures_come_first(task, tmp_path):
    first, *others, _ = records = read_jsonl(OUTPUTS / f"{task}.jsonl")
    gold = ("--gold", FIXTURES / task / "dev.jsonl")
    whole = titles(write_jsonl(tmp_path / "a.jsonl", records), *gold)
    shown = titles(write_jsonl(tmp_path / "a.jsonl", [failed(first["id"]), *others, failed(None)]), *gold)
    assert shown[:2] == [str(first["id"]), "An input with no id"]
    assert len(shown) == len(whole) and set(shown[2:]) < set(whole)


def test_a_report_loads_no_model_library():
    program = (
        "import sys; from cgli_allennlp.cli.app import app;"
        f"app(['report', {str(OUTPUTS / 'analysis.jsonl')!r}], standalone_mode=False);"
        "sys.exit(sorted({'torch', 'allennlp', 'spacy'} & sys.modules.keys()) or 0)"
    )
    assert "Simple bread" in run("python", "-c", program).stdout
