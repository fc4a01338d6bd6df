"""Whatever was not read or not checked reaches every output format."""

import json
import os
from pathlib import Path

import pytest

from tests.checks.support import CLEAN, FAULTY, check, found, write
from tests.support import FIXTURES, TINY_OPTIONS, call

GERMAN = "Den Lauch waschen und in Ringe schneiden. Die Kartoffeln schälen und im Salzwasser weich kochen.\n"
FENCE = "1. Rain falls.\n\n```\n2. The river rises.\n"
DOUBTFUL = {"lauch.txt": GERMAN, "fence.md": FENCE}


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github"])
def test_what_may_be_misread_is_a_finding_in_every_format(name):
    write(DOUBTFUL)
    result = check(*DOUBTFUL, f"--format={name}", status=0)
    assert "does not look like English" in result.stdout and "fence is never closed" in result.stdout
    summary = "Found 2 suggestions in 2 documents. 2 documents could not be checked in full."
    assert summary in (result.stdout if name == "text" else result.stderr)


@pytest.mark.parametrize("name", ["table", "json", "html", "csv"])
def test_it_is_in_every_format_of_an_analysis_too(name):
    write(DOUBTFUL | {"empty.md": "# Index\n"})
    options = [*TINY_OPTIONS, "--kind=process", "--no-references", "--no-conflicts", f"--format={name}"]
    shown = " ".join(call("cgli", "analyze", *DOUBTFUL, "empty.md", *options, status=2).stdout.split())
    assert "look like English" in shown and "never closed" in shown and "there are no steps" in shown


def test_it_is_at_its_cause_and_stays_on_unless_it_is_ignored():
    write(DOUBTFUL)
    assert found("fence.md", "--select=no-never", keys=("rule", "line"), status=0) == [("not-checked", 3)]
    assert found("fence.md", "--ignore=not-checked", status=0) == []
    write({"cgli.toml": 'severity = { not-checked = "error" }'})
    assert found("fence.md", keys=("severity",)) == ["error"]


def test_a_kind_that_no_rule_checks_is_not_called_clean():
    write({"a.md": CLEAN})
    result = check("a.md", "--select=unused-supply,wrong-state", status=0)
    assert "[not-checked]" in result.stdout and "No findings" not in result.stdout


@pytest.mark.parametrize("name", ["json", "sarif", "github"])
def test_files_that_fail_or_are_passed_over_are_in_every_format(name):
    write({"book/a.md": CLEAN, "book/guide.odt": "x", "book/index.md": "# Index\n", "book/photo.png": "x"})
    result = check("book", "missing.md", f"--format={name}", status=2)
    assert all(file in result.stdout for file in ("book/guide.odt", "book/index.md", "missing.md"))
    assert "1 input could not be checked. Passed over 3 paths." in result.stderr


def test_an_empty_selection_in_a_config_is_refused_at_its_line():
    write({"a.md": FAULTY, "cgli.toml": "# Our rules.\nselect = []\n"})
    assert 'cgli.toml, line 2: "select": this is empty' in check("a.md", status=2).stderr


def test_a_linked_folder_is_checked_once_whatever_loops_there_are():
    write({"book/own/a.md": "Rain never falls.", "shelf/b.md": "Rain never falls."})
    for link, target in [("book/linked", "../shelf"), ("shelf/back", "../book"), ("book/also", "own")]:
        Path(link).symlink_to(target)
    assert found("book", keys=("file",)) == ["book/linked/b.md", "book/own/a.md"]


def test_an_invisible_supply_fails_its_own_record_alone():
    write({"a.md": FAULTY, "b.jsonl": '{"sentences": ["Boil it."], "supplies": ["\\u00ad\\u2060"]}'})
    result = check(FIXTURES / "documents/invisible-supply.jsonl", "b.jsonl", "a.md", status=2)
    assert result.stderr.count("line 1: supply 1 of 1 is blank") == 2 and "[no-never]" in result.stdout


def test_a_name_that_is_not_utf8_is_read_back():
    name = os.fsdecode(b"pur\xe9e.md")
    write({name: FAULTY})
    call("cgli", "analyze", name, *TINY_OPTIONS, "--kind=process", "--no-references", "-o", "a.jsonl")
    call("cgli", "report", "a.jsonl", "-o", "a.html")
    assert "pur\ufffde.md" in Path("a.html").read_text()
    assert '"uri": "pur%E9e.md"' in check(name, "--format=sarif").stdout


def test_a_sarif_result_has_a_link_an_end_and_a_fingerprint_that_survives_moved_lines():
    def results(text):
        write({"a.md": text})
        return json.loads(check("a.md", "--format=sarif").stdout)["runs"][0]["results"]

    first, second = results("1. Rain falls.\n2. It never dries.\n3. It never dries.\n")
    moved = results("# Rain\n\n1. Clouds form.\n2. Rain falls.\n3. It never dries.\n4. It never dries.\n")
    assert first["message"]["text"] == 'Drop "never". See [line 1](1).'
    region = first["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 2, "startColumn": 7, "endLine": 2, "endColumn": 19}
    assert [one["partialFingerprints"] for one in moved] == [
        one["partialFingerprints"] for one in (first, second)
    ]
    assert first["partialFingerprints"] != second["partialFingerprints"]
