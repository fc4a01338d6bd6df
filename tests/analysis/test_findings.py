"""What the rules find with the bundled models."""

import re

import pytest

from tests.support import FIXTURES, ROOT, read_jsonl

CASES = read_jsonl(FIXTURES / "findings.jsonl")
EXAMPLES = re.findall(
    r"^## (\S+)\n.*?```markdown\n(.*?)```\s+```text\n(\d+):",
    (ROOT / "docs/rules.md").read_text(),
    re.M | re.S,
)


def found(analyzer, text):
    findings = analyzer.analyze(text).findings
    return [{"rule": one.rule, "line": one.line} for one in findings if one.severity != "suggestion"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_case(bundled_analyzer, case):
    assert found(bundled_analyzer, case["text"]) == case["findings"]


@pytest.mark.parametrize(
    "text",
    [
        "Discard the water. Fill the pot with fresh water. Boil the water.",
        "Discard the excess dough. Bake the dough.",
        "Do not discard the stock. Pour the stock in.",
        "Unplug the drill. Clean the drill. Plug the drill in. Use the drill.",
        "Throw away the filter. Buy a new filter. Fit the filter.",
        "Seal the jar. Put the jar in the fridge.",
        "Boil the pasta. Drain it, reserving a cup of the water. Stir in the reserved water.",
    ],
)
def test_sound_instructions_are_clean(bundled_analyzer, text):
    assert found(bundled_analyzer, text) == []


def test_the_manuals_examples_are_true(bundled_analyzer):
    assert len(EXAMPLES) == 6
    for rule, text, line in EXAMPLES:
        assert found(bundled_analyzer, text) == [{"rule": rule, "line": int(line)}]


def test_a_rule_that_cannot_run_says_so(bundled_analyzer):
    text = "Ingredients:\n- 2 eggs\n- 1 cup flour\n\n1. Beat the eggs.\n2. Add the remaining ingredients."
    checked = bundled_analyzer.analyze(text)
    assert all(one.steps for one in checked.supplies) and not checked.findings
    text = "Ingredients:\n- 2 eggs\n\n1. Beat the eggs.\n2. Add flour, sugar, cocoa and cream."
    assert [(one.rule, one.line) for one in bundled_analyzer.analyze(text).findings] == [("not-checked", 5)]
