"""Text that looks the same gives the same answers, with offsets into the user's own characters."""

import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.documents.rewriting import Rewritten
from tests.support import ARCHIVES, FIXTURES, call, predict, read_jsonl, write_jsonl

STEPS = ["Put the cr\u00e8me in the caf\u00e9.", "Move the cr\u00e8me to the saut\u00e9 pan."]


def retyped(text):
    return unicodedata.normalize("NFD", text).replace(" the ", "\u00a0the\u00a0")


def tidied(text):
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def scores(value):
    found = []
    json.loads(json.dumps(value), parse_float=found.append)
    return found


@given(st.text("ae\u00e9\u00f1\ud55c\u304c\U0001f35e", min_size=1))
def test_each_character_points_at_its_own_parts(text):
    typed = retyped(text)
    plain = Rewritten.plain(typed)
    assert plain.text == text
    assert [tidied(typed[slice(*plain.original_range(at, at + 1))]) for at in range(len(text))] == list(text)


@pytest.mark.parametrize(
    ("task", "record"),
    [
        ("propara", {"sentences": STEPS, "entities": ["cr\u00e8me"]}),
        ("trip", {"sentences": STEPS, "entities": ["cr\u00e8me"]}),
        (
            "implicit_references",
            {"context": STEPS[0], "sentence": "Stir ______.", "candidates": ["the cr\u00e8me"]},
        ),
    ],
)
def test_predictors_give_the_same_scores(task, record, tmp_path):
    other = json.loads(retyped(json.dumps(record, ensure_ascii=False)))
    path = write_jsonl(tmp_path / "in.jsonl", [record, other])
    first, second = read_jsonl(predict(ARCHIVES / f"{task}.tar.gz", path, tmp_path))
    assert scores(first) == scores(second) != []


def test_an_analysis_is_the_same_and_its_spans_keep_their_accents(bundled_analyzer):
    analyzer, text = bundled_analyzer, " ".join(STEPS)
    clean, other = analyzer.analyze(text), analyzer.analyze(retyped(text))
    assert [(one.name, one.states) for one in clean.entities] == [
        (one.name, one.states) for one in other.entities
    ]
    places = [pair for one in other.entities for pair in zip(one.states, one.spans, strict=True) if pair[1]]
    assert places
    for state, span in places:
        assert tidied(other.sentences[span.sentence][span.start : span.end]) == state


def test_scoring_overlooks_stored_accents_and_a_decimal_point_in_an_id(tmp_path):
    gold = read_jsonl(FIXTURES / "propara/dev.jsonl")[0]
    gold["participants"][0], gold["states"][0] = "cr\u00e8me", ["caf\u00e9"] * len(gold["states"][0])
    other = json.loads(retyped(json.dumps(gold, ensure_ascii=False))) | {"para_id": float(gold["para_id"])}
    files = write_jsonl(tmp_path / "a.jsonl", [other]), write_jsonl(tmp_path / "gold.jsonl", [gold])
    assert json.loads(call("cgli", "score", "propara", *files, "--json").stdout)["f1"] == 1
