import json
import os

from tests.support import FIXTURES, call, run, write_jsonl


def prediction(name, states=("?", "hill", "hill")):
    entity = {"name": name, "states": states, "actions": ["MOVE", "MOVE"]}
    return {"id": 3, "sentences": ["[bold]Rain[/] falls.", "It runs."], "entities": [entity]}


def test_export_repeats_names_and_actions_exactly(tmp_path):
    result = call("cgli", "export", "propara", write_jsonl(tmp_path / "in", [prediction("rain ;water ")]))
    assert result.stdout == "3\t1\train ;water \tMOVE\t?\thill\n3\t2\train ;water \tMOVE\thill\thill\n"


def test_export_refuses_what_the_tsv_cannot_hold(tmp_path):
    result = call("cgli", "export", "propara", write_jsonl(tmp_path / "in", [prediction("a\tb")]), status=2)
    assert result.stdout == "" and 'paragraph "3" has a tab' in result.stderr


def test_report_shows_users_text_as_text(tmp_path):
    shown = run("cgli", "report", write_jsonl(tmp_path / "in", [prediction("\x1b[31mrain")])).stdout
    assert "1. [bold]Rain[/] falls." in shown and "MOVE" in shown and "hill" in shown
    assert "\x1b" not in shown


def test_report_in_an_ascii_terminal(tmp_path):
    path = write_jsonl(tmp_path / "in", [prediction("café")])
    assert "caf\\xe9" in run("cgli", "report", path, env={"PYTHONIOENCODING": "ascii"}).stdout


def test_report_takes_failures_through_a_pipe():
    reading, writing = os.pipe()
    records = [{"id": "lost", "error": "it was too long."}, prediction("drizzle")]
    os.write(writing, "\n".join(map(json.dumps, records)).encode()), os.close(writing)
    shown = call("cgli", "report", f"/dev/fd/{reading}").stdout
    os.close(reading)
    assert "Error: it was too long" in shown and "drizzle" in shown


def test_report_shows_a_workbook():
    assert "Spin the tube" in call("cgli", "report", FIXTURES / "tables/row-per-change.xlsx").stdout
