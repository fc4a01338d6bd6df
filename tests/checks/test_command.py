"""Exit statuses, the choice of rules, folders, and which models load."""

import io
import json
import sys
from pathlib import Path

import pytest

from cgli_allennlp import Analyzer
from cgli_allennlp.analysis.models import Models
from tests.checks.support import CLEAN, DEFAULT_RULES, FAULTY, check, found, write
from tests.support import ARCHIVES, ROOT, call

OTHER_PAGES = {
    "CHANGELOG.md": FAULTY,
    "README.md": FAULTY,
    "index.md": "# Index\n",
    "node_modules/a/guide.md": FAULTY,
    "package.json": '{"name": "site"}',
}


@pytest.mark.parametrize(
    ("text", "status", "summary"),
    [
        (CLEAN, 0, "No findings in 1 document."),
        ("Rain maybe falls.", 0, "Found 1 suggestion in 1 document."),
        ("Rain somehow falls. It somehow dries.", 1, "Found 2 warnings in 1 document."),
        ("Rain never falls.", 1, "Found 1 error in 1 document."),
        (FAULTY, 1, "Found 1 error, 1 warning and 1 suggestion in 1 document."),
        ("# Index\n", 2, "No document was checked. 1 input could not be checked."),
    ],
)
def test_the_exit_status_and_the_summary(text, status, summary):
    write({"a.md": text})
    assert check("a.md", status=status).stdout.splitlines()[-1] == summary


def test_bad_input_does_not_stop_the_other_files():
    write({"a.md": FAULTY, "b.jsonl": '{"text": 3}\n{"text": "Rain never falls."}\n'})
    result = check("missing.md", "a.md", "b.jsonl", "./a.md", status=2)
    assert "error: missing.md: " in result.stderr and "error: b.jsonl, line 1: " in result.stderr
    assert result.stdout.count("a.md:2:14: error") == result.stdout.count("b.jsonl:2:1: error") == 1


def test_standard_input_is_checked_under_the_current_folders_config(monkeypatch):
    write({"cgli.toml": 'select = ["no-never"]'})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(FAULTY.encode()))))
    assert found(keys=("file", "line")) == [("<stdin>", 2)]


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([], DEFAULT_RULES),
        (["--select=no-etc"], ["no-etc"]),
        (["--select=no-never, no-maybe", "--select=no-etc"], ["no-never", "no-maybe", "no-etc"]),
        (["--ignore=no-never,wrong-state", "--ignore=no-maybe"], ["no-somehow"]),
        (["--select=no-never,no-maybe", "--ignore=no-maybe"], ["no-never"]),
    ],
)
def test_select_and_ignore(options, rules):
    write({"a.md": FAULTY})
    assert found("a.md", *options) == rules


@pytest.mark.parametrize("option", ["--select=no-never,nope", "--ignore=nope", "--select="])
def test_an_unknown_rule_is_refused_with_the_list_of_rules(option):
    message = check("a.md", option, status=2).stderr
    assert "there is no rule" in message and "unused-supply" in message


def test_the_list_of_rules_has_the_severities_that_apply_here():
    write({"cgli.toml": 'severity = { no-maybe = "error" }'})
    rows = [line.split(maxsplit=2) for line in check("--list-rules", status=0).stdout.splitlines()]
    assert ["no-maybe", "error", "Reports one word."] in rows and [
        "no-etc",
        "off",
        "Reports one word.",
    ] in rows


def test_the_analyzer_takes_the_same_choices():
    def findings(**choices):
        analyzer = Analyzer(kind="process", find_references=False, **choices)
        return [(one.rule, one.severity) for one in analyzer.analyze(FAULTY, entities=[]).findings]

    assert findings(select=["no-etc"]) == [("no-etc", "warning")]
    severities = {"no-etc": "error", "no-maybe": "off"}
    assert findings(ignore=["no-never"], severities=severities) == [
        ("no-somehow", "warning"),
        ("no-etc", "error"),
    ]
    with pytest.raises(ValueError, match='no severity "fatal"'):
        findings(severities={"no-etc": "fatal"})


def test_without_conflicts_no_rule_reports_a_contradiction(monkeypatch):
    from cgli_allennlp.checks.rules.used_before_made import UsedBeforeMade

    monkeypatch.setattr(
        UsedBeforeMade, "check", lambda self, analysis: [self.finding(analysis.sources[0], "")]
    )
    for find_conflicts in (True, False):
        choices = {"find_conflicts": find_conflicts, "select": ["used-before-made"]}
        analysis = Analyzer(kind="process", find_references=False, **choices).analyze(CLEAN, entities=[])
        assert sum(one.rule == "used-before-made" for one in analysis.findings) == find_conflicts


@pytest.mark.parametrize("paths", [["."], ["--procedures-only", *OTHER_PAGES, "rain/README.md"]])
def test_pages_with_no_procedure_are_passed_over_and_named(paths):
    write(OTHER_PAGES | {"rain/README.md": CLEAN})
    result = check(*paths, status=0)
    assert result.stdout == "No findings in 1 document. Passed over 5 paths.\n"
    assert f"note: passed over (no procedure): {', '.join(OTHER_PAGES)}\n" in result.stderr


def test_a_named_readme_is_checked_and_a_broken_record_in_a_folder_is_an_error():
    write({"README.md": FAULTY, "rain.json": '{"text": "Rain falls.'})
    assert found("README.md", ".", status=2) == [*DEFAULT_RULES, "not-checked"]


@pytest.mark.parametrize("name", ["out.txt", "out.json"])
def test_an_output_in_the_folder_can_be_written_again_and_never_replaces_a_document(name):
    write({"a.md": FAULTY})
    outputs = [(check(".", "-o", name).stdout, Path(name).read_text()) for _ in range(2)]
    assert outputs[0] == outputs[1] and "no-never" in outputs[0][1]
    assert "would replace an input" in check(".", "-o", "a.md", status=2).stderr


@pytest.mark.parametrize(
    ("text", "tasks"),
    [
        ((ROOT / "samples/rain.txt").read_text(), set()),
        ("Tom unplugged the oven. Tom turned on the oven.", {"trip", "flow"}),
        ("1. Chop the leek.\n2. Fry the leek somehow.\n", {"flow"}),
    ],
    ids=["process", "story", "instructions"],
)
def test_only_the_models_that_a_document_needs_are_loaded(text, tasks, monkeypatch):
    asked, load = set(), Models.predictor
    monkeypatch.setattr(Models, "predictor", lambda self, task: asked.add(task) or load(self, task))
    monkeypatch.setattr("cgli_allennlp.analysis.models.model_path", lambda task: ARCHIVES / f"{task}.tar.gz")
    write({"a.md": text})
    result = call(
        "cgli", "check", "a.md", "--select=no-somehow", "--format=json", status=int("somehow" in text)
    )
    assert asked == tasks
    assert [json.loads(line)["line"] for line in result.stdout.splitlines()] == [2] * ("somehow" in text)
