import re

import pytest

from cgli_allennlp.checks import Rule, Severity


class WordRule(Rule):
    """Reports a word, with the step before it as related."""

    def check(self, analysis):
        word = self.name.removeprefix("no-")
        for index, sentence in enumerate(analysis.sentences):
            if match := re.search(rf"{word}\S*", sentence):
                related = analysis.sources[max(index - 1, 0) : index]
                yield self.finding(
                    analysis.source_at(index, match.start()), f'Drop "{match[0]}".', 0.9, related
                )


@pytest.fixture(autouse=True)
def word_rules(monkeypatch, tmp_path, own_registries):
    """Rules that other tests never meet, and an empty current folder."""
    monkeypatch.chdir(tmp_path)
    for name, severity, is_default in [
        ("no-never", Severity.ERROR, True),
        ("no-somehow", Severity.WARNING, True),
        ("no-maybe", Severity.SUGGESTION, True),
        ("no-etc", Severity.WARNING, False),
    ]:
        members = {"severity": severity, "is_default": is_default, "__doc__": "Reports one\n word.\n\nMore."}
        Rule.register(name)(type("Word", (WordRule,), members))
