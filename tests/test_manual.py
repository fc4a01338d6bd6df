"""The manual's made parts are current, its links lead somewhere, and the rules' examples are true."""

import inspect
import re
from itertools import chain

import pytest

from cgli_allennlp.checks.rule import registered_rules
from cgli_allennlp.host.scope import is_defined_here
from tests.support import ROOT, run

PAGES = sorted(chain(*map(ROOT.glob, ("*.md", "docs/*.md", "cgli_allennlp/pretrained/*/README.md"))))
EXAMPLES = {
    rule.name: example[1]
    for rule in registered_rules()
    if is_defined_here(type(rule))
    and (example := re.search(r"```markdown\n(.*?)```", inspect.getdoc(rule), re.DOTALL))
}


def test_the_made_parts_are_current():
    # In a process of its own, where no other test has registered a component.
    assert not run("python", ROOT / "scripts/make_reference.py", "--list-stale").stdout, "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


@pytest.mark.parametrize("rule", sorted(EXAMPLES))
def test_each_rule_reports_its_example(rule, bundled_analyzer):
    assert rule in {one.rule for one in bundled_analyzer.analyze(EXAMPLES[rule]).findings}
