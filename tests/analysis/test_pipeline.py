"""The stages, on the tiny archives."""

import re

import pytest
import spacy

from cgli_allennlp import Analysis, Analyzer
from tests.support import FIXTURES, RELEASED_MODELS, TINY_MODELS, TINY_OPTIONS, call, write_jsonl

STOCK = ["Boil the leek.", "Discard the stock.", "Pour the stock into a pot."]


@pytest.fixture(scope="module")
def analyzer(bundled_analyzer):
    return Analyzer(**RELEASED_MODELS, tracker="propara", resolver="implicit")


def test_each_sentence_is_parsed_once(analyzer, monkeypatch):
    texts, call_spacy = [], spacy.Language.__call__
    monkeypatch.setattr(
        spacy.Language, "__call__", lambda self, text: texts.append(text) or call_spacy(self, text)
    )
    analyzer.analyze({"sentences": STOCK, "supplies": ["1 leek"]})
    assert [texts.count(sentence) for sentence in STOCK] == [1, 1, 1]


def test_a_model_is_loaded_only_when_a_document_needs_it():
    not_a_model = FIXTURES / "README.md"
    analyzer = Analyzer(**TINY_MODELS | {"propara_model": not_a_model}, tracker="propara")
    assert analyzer.analyze("Boil the leek.", entities=[]).sentences == ("Boil the leek.",)
    with pytest.raises(ValueError, match="not a whole model archive"):
        list(analyzer.analyze_many(["Boil the leek.", "Fry the leek."], entities=["leek"]))


def test_messages_and_reports_use_the_writers_numbers(analyzer, tmp_path):
    analysis = analyzer.analyze("7. Boil the leek. Discard the stock.\n8. Pour the stock into a pot.\n")
    message = 'step 8 uses "stock", which is gone after step 7'
    assert list(map(analysis.explain, analysis.conflicts)) == [message]
    assert Analysis.from_json(analysis.to_json()) == analysis
    assert analysis.to_rows()[-1].items() >= {"step": 3, "label": "8", "conflict": message}.items()
    shown = call("cgli", "report", write_jsonl(tmp_path / "a.jsonl", [analysis.to_json()])).stdout
    assert (
        "Discard the stock" in shown
        and re.search(r"8\. +Pour", shown)
        and message[1:] in " ".join(shown.split())
    )
    page = analysis.to_html()
    assert ">8.</span>" in page and ">step 8</a>" in page and "step 3" not in page.lower()


def test_a_sentence_with_no_number_among_numbered_steps_is_named_by_its_line(analyzer):
    analysis = analyzer.analyze("2. Boil the leek.\n3. Discard the stock.\n\nPour the stock into a pot.\n")
    assert analysis.findings[0].message == 'Line 4 uses "stock", which is gone after step 3.'


def test_conflicts_stay_within_a_section_whose_steps_count_from_1(analyzer):
    text = "# Soup\n\n{}\n\n# Sauce\n\n{}\n"
    assert not analyzer.analyze(text.format(" ".join(STOCK[:2]), STOCK[2])).conflicts
    analysis = analyzer.analyze(text.format(STOCK[0], " ".join(STOCK[1:])))
    assert [(one.sentences, analysis.explain(one)) for one in analysis.conflicts] == [
        ((1, 2), 'step 2 uses "stock", which is gone after step 1')
    ]


@pytest.mark.parametrize(
    "options", [("--kind", "story"), ("--no-conflicts", "--tracker=propara")], ids=["story model", "tracker"]
)
def test_a_long_step_is_named_by_its_line_and_number(options, tmp_path):
    steps = [*["Stir the soup."] * 12, "Stir the soup " + "very quickly and " * 100 + "slowly."]
    path = tmp_path / "a.md"
    path.write_text("# Soup\n\n" + "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1)))
    result = call("cgli", "analyze", path, *TINY_OPTIONS, *options, status=2)
    assert f"error: {path}, line 15: step 13 has " in result.stderr and "word pieces" in result.stderr


def test_a_batch_size_of_0_is_refused(analyzer):
    with pytest.raises(ValueError, match="batch_size is 0"):
        list(analyzer.analyze_many(["Boil the leek."], batch_size=0))
