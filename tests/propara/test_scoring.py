"""The rules that the official scorers' results do not exercise. tests/cli/test_score.py has those results."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.scoring import score_documents, score_sentences
from cgli_allennlp.propara.scoring.sentence import location_matches
from cgli_allennlp.propara.summary import Conversion, summarize
from tests.support import paragraph

rows = st.lists(st.sampled_from(["-", "?", "lake", "hill"]), min_size=6, max_size=6).map(",".join)
grids = st.fixed_dictionaries(dict.fromkeys("abc", rows))


def score(predicted, gold):
    return score_documents([paragraph(predicted)], [paragraph(gold)])


@given(grids, grids)
def test_gold_is_perfect_and_the_order_of_entities_does_not_matter(predicted, gold):
    assert set(score(gold, gold).values()) == {1}
    assert score(dict(reversed(predicted.items())), gold) == score(predicted, gold)


@pytest.mark.parametrize(
    ("predicted", "gold", "same"),
    [
        (" The Lakes", "lake", True),
        ("?", "unk", True),
        ("the other lake", "lake", False),
        ("lakes bed", "lake bed", False),
    ],
)
def test_locations_lose_one_determiner_and_are_stemmed_whole(predicted, gold, same):
    assert score({"a": f"hill,{predicted}"}, {"a": f"hill,{gold}"})["moves_f1"] == (1 if same else 0.667)


def test_equally_long_lists_take_precision_for_recall():
    scores = score({"a": "x,y,y", "b": "x,y,y"}, {"a": "x,y,z", "b": "x,x,x"})
    # The true recall would be (1 + 0) / 2.
    assert scores["moves_precision"] == scores["moves_recall"] == 0.833


def test_empty_lists():
    scores = score({"a": "?,?", "b": "-,?"}, {"a": "?,-", "b": "?,?"})
    assert (scores["inputs_precision"], scores["inputs_recall"]) == (1, 0)
    assert (scores["outputs_precision"], scores["outputs_recall"]) == (0, 1)


def test_a_zero_divisor_scores_one():
    predicted = {"a": "lake,-", "b": "-,lakes"}
    assert score(predicted, {"a": "the lake,-", "b": "-,a lake"})["conversions_f1"] == 1


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ({"a": "x,-,-,-", "b": "-,-,y,y"}, [Conversion(0, (0,), (1,), ("x", "y"))]),
        ({"a": "x,x,-,-", "b": "-,y,y,y"}, [Conversion(0, (0,), (1,), ("x", "y"))]),
        ({"a": "x,x,-,-", "b": "-,-,-,y"}, []),
        ({"a": "x,-,y,y"}, []),
    ],
)
def test_conversions_over_two_steps(grid, expected):
    assert list(summarize(paragraph(grid).entities).conversions) == expected


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([paragraph({"a": "?,-"}, "2")], 'missing: "1"; extra: "2"'),
        ([paragraph({"b": "?,-"})], 'participants of paragraph "1" differ'),
        ([paragraph({"a": "?,-,-"})], "has 2 steps, but 1 in the gold"),
        ([paragraph({"a": "?,-"})] * 2, "twice"),
    ],
)
def test_predictions_for_something_else_are_refused(predictions, message):
    with pytest.raises(InputError, match=message):
        score_documents(predictions, [paragraph({"a": "?,-"})])


def test_names_in_another_case_or_spacing_are_scored_with_a_warning(caplog):
    assert score_documents([paragraph({"Ice;snow ": "?,-"})], [paragraph({"ice; snow": "?,-"})])["f1"] == 1
    assert "the official scorer would refuse" in caplog.text


@pytest.mark.parametrize(
    ("predicted", "matches"),
    [('"Lakes"', True), ("deep lake", True), ("in lake", False), ("", False), ("?", False)],
)
def test_sentence_level_locations_match_a_run_of_words(predicted, matches):
    assert location_matches(predicted, "in the deep lake ?") == matches


def test_sentence_level_by_hand(tmp_path):
    (tmp_path / "para_id.test.txt").write_text("1\n")
    (tmp_path / "gold_labels.test.tsv").write_text("1\t1\tseed\n1\t1\tlive thing\n")
    events = ["1\t1\t.\tSeeds\tmove\t?\tthe soil; a pot", "1\t2\t.\tliving things\tcreate\t-\tsoil"]
    (tmp_path / "all-moves.full-grid.tsv").write_text("\n".join(["header", *events, "\t\t"]))
    scores = score_sentences([paragraph({"seeds": "?,soil,-", "x; Living things": "-,-,soil"})], tmp_path)
    # Cat-1 misses one of two destructions. Q5, Q6 and Q9 have no gold, and Q10 gets one of two.
    assert [scores[name] for name in ("cat1", "cat2", "cat3")] == [0.8333, 0.6667, 0.375]
