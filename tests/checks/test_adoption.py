"""Baselines, `--exit-zero` and `--stdin-filename`."""

import io
import json
from pathlib import Path

import pytest

from tests.checks.support import DEFAULT_RULES, FAULTY, check, found, write


def test_a_baseline_survives_moved_lines_and_shows_new_findings(monkeypatch):
    write({"docs/a.md": FAULTY})
    assert "now holds 3 findings" in check("docs", "--write-baseline=docs/known.json", status=0).stderr
    write({"docs/a.md": "# Rain\n\n1. Ice melts.\n" + FAULTY.replace("2.", "7.")})
    result = check("docs", "--baseline=docs/known.json", status=0)
    assert result.stdout == "No new findings in 1 document. The baseline hides 3 findings.\n"
    monkeypatch.chdir("docs")
    write({"a.md": FAULTY + "5. The river never rises.\n6. Snow never falls.\n"})
    assert found("a.md", "--baseline=known.json", keys=("line",)) == [5, 6]


def test_renewing_one_file_keeps_the_entries_of_the_others():
    write(dict.fromkeys(["a.md", "b.md", "c.md"], FAULTY))
    check(".", "--write-baseline=known.json", status=0)
    write({"a.md": "Rain falls."})
    Path("c.md").unlink()
    check("a.md", "--write-baseline=known.json", status=0)
    assert {one["file"] for one in json.loads(Path("known.json").read_text())["findings"]} == {"b.md"}


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_not_taken_for_a_baseline(option):
    write({"a.md": FAULTY, "notes.json": '{"mine": 1}'})
    assert "notes.json: this is not a baseline" in check("a.md", option, "notes.json", status=2).stderr
    assert Path("notes.json").read_text() == '{"mine": 1}'


def test_exit_zero_still_fails_on_bad_input():
    write({"a.md": FAULTY})
    assert found("a.md", "--exit-zero", status=0) == DEFAULT_RULES
    check("a.md", "gone.md", "--exit-zero", status=2)


def test_standard_input_takes_the_format_and_the_config_of_its_name(monkeypatch):
    write({"own/cgli.toml": 'select = ["no-somehow"]\nexclude = ["old.html"]'})
    page = b"<ol><li>It never rains.</li><li>It somehow snows.</li></ol>"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(page))))
    assert found("-", "--stdin-filename=own/old.html", status=0) == []
    assert found("-", "--stdin-filename=own/a.html", keys=("file", "rule")) == [("own/a.html", "no-somehow")]


def test_a_finding_says_how_to_silence_it():
    write({"a.md": "1. Rain falls.\n2. The river never rises.\n"})
    comment = "<!-- cgli-disable-next-line no-never -->"
    assert f"To silence it, put {comment} above its line." in check("a.md").stdout
    write({"a.md": f"1. Rain falls.\n{comment}\n2. The river never rises.\n"})
    assert found("a.md", status=0) == []


def test_a_removed_rule_may_be_turned_off_but_not_asked_for():
    write({"a.md": FAULTY, "cgli.toml": '[severity]\nunused-result = "off"'})
    assert check("a.md", "--ignore=unused-result").stdout == check("a.md").stdout
    assert "has been removed" in check("a.md", "--select=unused-result", status=2).stderr
