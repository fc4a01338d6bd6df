"""The shipped models' answers. Their base models are downloaded once."""

from copy import deepcopy

import pytest

from cgli_allennlp.experiments.entity_fitting import head_word_scores
from cgli_allennlp.pretrained import model_path
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.text.participants import participants
from cgli_allennlp.text.syntax import parse
from cgli_allennlp.text.things import names_of
from cgli_allennlp.trip.predictor import TripPredictor
from cgli_allennlp.trip.reader import TripReader
from cgli_allennlp.trip.types import Reason
from tests.support import FIXTURES, ROOT, call, read_jsonl

BREAD = ROOT / "samples/bread.md"


@pytest.mark.parametrize("task", ["trip", "implicit", "flow"])
def test_each_is_small_and_has_a_card(task):
    assert call("cgli", "model", task).stdout.strip() == str(model_path(task))
    assert model_path(task).stat().st_size < 12_000_000
    assert "licence" in model_path(task).with_name("README.md").read_text().lower()


def test_the_samples(bundled_analyzer):
    bread = bundled_analyzer.analyze(BREAD.read_text())
    names = [entity.name for entity in bread.entities]
    assert bread.entities[names.index("flour")].states[3:5] == ("bowl", "tin")
    assert [gap.candidates[0].text for gap in bread.implicit_references if gap.sentence == 5] in (
        ["the dough"],
        ["the bread"],
    )
    assert [(one.sentences, one.reason) for one in bread.conflicts] == [
        ((4, 5), Reason(names.index("oven"), "power", "unpowered", "powered"))
    ]
    rain = bundled_analyzer.analyze((ROOT / "samples/rain.txt").read_text())
    vapor = next(entity for entity in rain.entities if entity.name == "vapor")
    assert (vapor.actions[1], vapor.states[3], vapor.actions[3]) == ("CREATE", "sky", "DESTROY")


def test_a_story_goes_to_the_story_model(bundled_analyzer):
    story = bundled_analyzer.analyze("Ann unplugged the oven. Ann baked a pie in the oven.")
    assert [(one.sentences, story.entities[one.reason.entity].name) for one in story.conflicts] == [
        ((0, 1), "oven")
    ]


def test_check_is_a_linter(bundled_analyzer, tmp_path):
    (tmp_path / "a.md").write_text(
        "1. Strain the stock.\n2. Discard the stock.\n\n3. Pour the stock into a pot.\n"
    )
    result = call("cgli", "check", tmp_path / "a.md", status=1)
    assert ':4:13: error [used-after-gone] Step 3 uses "stock", which is gone after step 2.' in result.stdout


def test_the_story_model(bundled_analyzer):
    pair, alone = map(
        bundled_analyzer.models.predictor("trip").predict_json, read_jsonl(FIXTURES / "trip/unseen.jsonl")
    )
    assert (pair["plausible_story"], pair["conflict"]) == (0, [0, 2])
    assert (alone["stories"][0]["plausibility"] < 0.5, alone["stories"][0]["conflict"]) == (True, [1, 2])


def test_the_reference_model(bundled_analyzer):
    predict = bundled_analyzer.models.predictor("implicit").predict_json
    gap = {
        "context": "Put the dough in a bowl.",
        "sentence": "Cover ______ with a towel.",
        "candidates": ["the moon", "the bowl"],
    }
    best, worst = predict(gap)["candidates"]
    assert (best["text"], best["plausibility"] > 0.7, worst["plausibility"] < 0.4) == ("the bowl", True, True)
    found = predict({"text": "Pour the jam into a jar. Wipe the top. Wait for a week. Walk to the door."})
    assert [(gap["sentence"], gap["candidates"][0]["text"]) for gap in found["implicit_references"]] == [
        (1, "of the jar")
    ]


def test_entities_are_found_on_proparas_dev(shared):
    paragraphs = read_paragraphs(shared / "data/propara/grids.v1.dev.tsv")
    found = [names_of(participants(list(map(parse, one.sentences)))) for one in paragraphs]
    assert head_word_scores(found, [one.passage.entities for one in paragraphs])["f1"] > 0.8


def test_int8_still_tells_implausible_stories(bundled_analyzer):
    exact = bundled_analyzer.models.predictor("trip")
    rounded = TripPredictor(deepcopy(exact._model), TripReader(), int8=True)
    for record in read_jsonl(FIXTURES / "trip/unseen.jsonl"):
        expected, found = (
            [story["plausibility"] for story in predictor.predict_json(record)["stories"]]
            for predictor in (exact, rounded)
        )
        assert found == pytest.approx(expected, abs=0.2)


def test_the_bundles_hold_their_base_in_memory_once(bundled_analyzer):
    networks = [
        bundled_analyzer.models.predictor(task)._model.pretrained_parts["transformer"].network
        for task in ("flow", "propara", "trip")
    ]
    for name in (
        "embeddings.word_embeddings",
        "encoder.layer.0.output.dense",
        "encoder.layer.8.output.dense",
    ):
        assert len({network.get_submodule(name).weight.data_ptr() for network in networks}) == 1
