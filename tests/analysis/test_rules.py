"""Findings, from the built-in rules and from a plugin's. The tiny story model agrees with any verb."""

import json

import pytest

from cgli_allennlp import Analysis
from tests.support import RELEASED_OPTIONS, ROOT, call, write_jsonl

pytestmark = pytest.mark.usefixtures("bundled_analyzer")

GONE = "1. Discard the stock.\n\n2. Pour the stock into a pot.\n"
UNPLUGGED = "Unplug the oven. Bake the pie in the oven.\n"


def analysis_of(path, *options):
    result = call("cgli", "analyze", path, *RELEASED_OPTIONS, "--no-references", "--format", "json", *options)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("text", "rule", "message", "use", "cause"),
    [
        (GONE, "used-after-gone", 'Step 2 uses "stock", which is gone after step 1.', (3, 13), (1, 16)),
        (
            UNPLUGGED,
            "wrong-state",
            'Step 1 leaves "oven" without power, but step 2 needs it powered.',
            (1, 38),
            (1, 12),
        ),
    ],
)
def test_a_conflict_is_a_finding_at_the_use(text, rule, message, use, cause, tmp_path):
    (tmp_path / "a.md").write_text(text)
    record = analysis_of(tmp_path / "a.md")
    assert record["findings"] == [
        {
            "file": str(tmp_path / "a.md"),
            "line": use[0],
            "column": use[1],
            "rule": rule,
            "severity": "error",
            "message": message,
            "confidence": record["conflicts"][0]["confidence"],
            "related": [{"line": cause[0], "column": cause[1]}],
            "end": {"line": use[0], "column": use[1] + len(message.split('"')[1])},
            "source_start": record["sources"][record["conflicts"][0]["sentences"][1]]["start"],
        }
    ]
    assert Analysis.from_json(record).to_json() == record


def test_a_records_finding_is_at_the_records_line(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": GONE}])
    (finding,) = analysis_of(path)["findings"]
    assert (finding["line"], finding["column"], finding["related"]) == (1, 1, [])


def test_a_plugins_rule_adds_findings(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    path, plugin = tmp_path / "a.md", ("--include-package", "my_plugin")
    path.write_text(GONE + "3. Heat to 80 degrees C.\n4. Cool to 40 degrees.\n")
    findings = analysis_of(path, *plugin)["findings"]
    assert [(one["line"], one["rule"], one["severity"]) for one in findings] == [
        (3, "used-after-gone", "error"),
        (5, "missing-scale", "warning"),
    ]
