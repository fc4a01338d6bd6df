import json
from math import log

import pytest
from allennlp.predictors import Predictor

from cgli_allennlp.implicit.generators.baselines import ClosestReference, MostFrequent, TfIdf
from cgli_allennlp.implicit.generators.context import ContextGenerator
from cgli_allennlp.implicit.readings import rival_readings
from cgli_allennlp.implicit.slots import open_slots
from cgli_allennlp.implicit.types import Candidate, Cloze
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.syntax import parse
from tests.support import ARCHIVES, CONFIGS, FIXTURES, call, read_metrics, train_fixture

FOLDER = FIXTURES / "implicit_references"
CLAIRE = str(FOLDER / "claire_data.tsv")
ARCHIVE = ARCHIVES / "implicit_references.tar.gz"
# Of a model that finds each of the tiny vocabulary's pieces as likely.
UNIFORM_LOSS = log(512)
VIEW = GapView(
    Cloze("Then cover ", ".", "Put the dough in a glass bowl. Knead the dough. Oil a tray.", length=2)
)


@pytest.fixture(scope="module")
def predictor():
    return Predictor.from_path(ARCHIVE)


@pytest.mark.parametrize(
    "gap",
    [
        {"context": "", "sentence": "Cover ______ well."},
        {"sentence": "______ rises."},
        {"sentence": "Cover ______"},
        {"sentence": "______"},
        {"context": "Knead the dough. " * 300, "sentence": "Cover ______ " + "very " * 300, "title": "Bread"},
    ],
)
def test_any_context_and_any_place(predictor, gap):
    output = predictor.predict_json(gap | {"id": 7, "top_k": 3})
    scores = [candidate["score"] for candidate in output["candidates"]]
    assert (output["id"], len(scores), scores) == (7, 3, sorted(scores, reverse=True))
    assert output["resolved"] == gap["sentence"].replace("______", output["candidates"][0]["text"])


@pytest.mark.parametrize(
    ("gap", "message"),
    [
        ({"sentence": "Cover it."}, "has no gap"),
        ({"sentence": "Put ______ in ______."}, "has 2 gaps"),
        ({"sentence": "Put ______.", "length": 0}, '"length" is 0'),
        ({"sentence": "Put ______.", "candidates": [" "]}, "a candidate is blank"),
        ({}, '"sentence" is missing'),
    ],
)
def test_bad_gaps_are_named(predictor, gap, message):
    with pytest.raises(ValueError, match=f'gap "x": .*{message}'):
        predictor.predict_json(gap | {"id": "x"})


def test_given_candidates_all_come_back_verbatim(predictor):
    given = ["The Bowl", "the bowl", "the bowl", " it ", "a very large <mask> bowl"]
    output = predictor.predict_json(
        {"sentence": "Cover ______.", "candidates": given, "top_k": 1, "length": 1}
    )
    assert sorted(candidate["text"] for candidate in output["candidates"]) == sorted(given)


def test_fine_tuning_learns_the_references(tmp_path):
    few = {"validation_data_path": None, "dataset_reader.max_instances": 2, "trainer.checkpointer": None}
    model = train_fixture(
        "implicit_references", tmp_path, few | {"trainer.num_epochs": 80, "trainer.optimizer.lr": 0.02}
    )
    view = model.eval().view(Cloze("Cover ", " with a towel.", "Put the dough in a bowl.", length=2))
    best = model.rank_all(model.choices([view], [()]))[0][0]
    assert best.text == "the bowl"


def test_the_small_config_trains_on_plausible_fillers(tmp_path):
    paths = dict.fromkeys(("train_data_path", "validation_data_path"), CLAIRE)
    config = CONFIGS / "implicit_references/paper_small.jsonnet"
    faster = {"trainer.no_grad": ["wpe"], "trainer.num_epochs": 6, "trainer.optimizer.lr": 0.02}
    train_fixture("implicit_references", tmp_path, paths | faster, config)
    assert 0 < read_metrics(tmp_path)["validation_loss"] < UNIFORM_LOSS - 1


def test_the_baselines_and_the_contexts_candidates():
    assert list(MostFrequent()(VIEW)) == ["the dough"]
    assert list(ClosestReference()(VIEW)) == ["a tray", "the dough", "a glass bowl"]
    scores = TfIdf([str(FOLDER / "train.jsonl")])(VIEW)
    assert max(scores, key=scores.get) == "the dough"
    assert scores["glass bowl"] > scores["in a"]
    assert list(ContextGenerator()(VIEW)) == ["the tray", "the dough", "the bowl"]
    wider = ContextGenerator(1, determiners=["the", "your"])
    assert list(wider(VIEW)) == ["the tray", "your tray"]
    pronouns = GapView(Cloze("Dry ", ".", length=1))
    assert ContextGenerator(all_pronouns=True)(pronouns).keys() - wider(pronouns) >= {"yourself", "her"}


def test_the_table_has_the_papers_rows():
    arguments = ("--model", "", "--fine-tuned", ARCHIVE, "--archive", ARCHIVE, "--json")
    rows = {
        row["method"]: row
        for row in map(
            json.loads, call("cgli", "methods", FOLDER / "dev.jsonl", *arguments).stdout.splitlines()
        )
    }
    assert list(rows)[:7] == [
        "Upper bound",
        "MostFrequent",
        "ClosestRef",
        "TF-IDF",
        "LM + FT",
        "LM + FT + S-perplexity",
        "LM + FT + P-perplexity",
    ]
    assert (rows["Upper bound"]["recall_at_1"], rows["ClosestRef"]["recall_at_10"]) == (1, 0.6667)
    assert rows["Upper bound"]["interval_at_1"] == [0.4385, 1]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["the beef", "it", "the microwave"], ("the beef", "the microwave")),
        (["the ham", "your ham", "the ham shank"], ()),
        (["the beef", "it", "your beef", "them", "the microwave"], ()),
    ],
)
def test_readings_are_different_things_and_nearly_as_likely(texts, expected):
    assert (
        rival_readings([Candidate(text, -0.4 * rank, 0.9) for rank, text in enumerate(texts)], 0.6)
        == expected
    )


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Bake for 20 minutes.", ["bake"]),
        ("Wipe the top.", ["top"]),
        ("Wipe the top of a jar.", []),
        ("Wash and dry some apples.", []),
        ("Stir in some flour.", []),
        ("Place dough in bowl.", []),
        ("Let cool.", ["let"]),
    ],
)
def test_open_slots(sentence, words):
    assert [slot.word for slot in open_slots(parse(sentence))] == words
