import json
from unittest import mock

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from hypothesis import assume, given
from hypothesis import strategies as st

from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX, most_values
from cgli_allennlp.trip.formats.json_records import named_values
from cgli_allennlp.trip.network.decoding import JointDecoder, SeparateDecoder, StoryScores
from cgli_allennlp.trip.network.states import EFFECT, PRECONDITION
from cgli_allennlp.trip.reader import TripReader
from cgli_allennlp.trip.types import Entity, Reason, Story
from tests.support import CONFIGS, FIXTURES, call, predict, read_jsonl, read_metrics, train_fixture

TRAIN, DEV = FIXTURES / "trip/train.jsonl", FIXTURES / "trip/dev.jsonl"
CPU = CONFIGS / "trip/cpu.jsonnet"
MOST_VALUES = most_values(ATTRIBUTES)
QUICK = {"trainer.num_epochs": 1}
TINY_CPU = {"model.encoder.frozen_layers": 1}
OVEN = {
    "sentences": ["Zoe unplugged the oven.", "Zoe sang.", "Zoe baked in the oven."],
    "entities": ["oven", "Zoe"],
}
LAMP = {"sentences": ["Al lit a lamp.", "Al read."], "entities": ["lamp"]}


@pytest.fixture(scope="module", params=["paper", "cpu"])
def run_folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trip")
    shuffled = {"validation_data_loader": {"batch_size": 3, "shuffle": True}}
    train_fixture(
        "trip",
        folder,
        QUICK | shuffled | (TINY_CPU if request.param == "cpu" else {}),
        CONFIGS / f"trip/{request.param}.jsonnet",
    )
    return folder


@pytest.fixture(scope="module")
def predictor(run_folder):
    return Predictor.from_path(run_folder / "model.tar.gz")


def test_shuffled_training_metrics_equal_the_scorers(run_folder, tmp_path):
    output = predict(run_folder / "model.tar.gz", DEV, tmp_path, "--use-dataset-reader", "--batch-size", 2)
    scores = json.loads(call("cgli", "score", "trip", output, DEV, "--json").stdout)
    assert scores == {name: read_metrics(run_folder)[f"validation_{name}"] for name in scores}
    assert read_jsonl(output)[0]["id"] == "7-C0-7-C0|7-C0-7"


@pytest.mark.parametrize("other", [LAMP, {"sentences": ["Hello."], "entities": []}])
def test_neither_the_order_nor_the_other_story_changes_an_answer(predictor, other):
    first, second = (
        predictor.predict_json({"stories": stories}) for stories in ([OVEN, other], [other, OVEN])
    )
    assert first["stories"] == second["stories"][::-1]
    assert (first["plausible_story"], first["conflict"]) == (
        1 - second["plausible_story"],
        second["conflict"],
    )
    alone = predictor.predict_json({"stories": [OVEN]})
    assert (alone["plausible_story"], alone["conflict"]) == (None, None)
    assert alone["stories"][0]["plausibility"] == pytest.approx(first["stories"][0]["plausibility"])


def test_odd_stories(predictor):
    def story(sentences, entities):
        return predictor.predict_json({"stories": [{"sentences": sentences, "entities": entities}]})[
            "stories"
        ][0]

    assert (story(["Hi."], ["x"])["conflict"], story(["Hi."], ["x"])["plausibility"] > 0.5) == (None, True)
    assert story(["Hi.", "Bye."], []).items() >= {"conflict": [0, 1], "reason": None, "entities": []}.items()
    long = story(["A lamp shone.", *["It rained."] * 30], ["lamp"])["entities"][0]
    assert (len(long["effects"]), long["effects"][-1]) == (31, {})
    found = predictor.predict_json({"text": "Max wrote a letter. Max burned the letter."})["stories"][0]
    assert [entity["name"] for entity in found["entities"]] == ["Max", "letter"]
    with pytest.raises(ValueError, match=r'example "x": "stories" is .* Write a list of 1 to 2'):
        predictor.predict_json({"id": "x", "stories": [LAMP] * 3})


def test_a_repeated_story_is_encoded_once(predictor):
    model = predictor._model
    with mock.patch.object(model.encoder, "encode_batch", wraps=model.encoder.encode_batch) as encode:
        model(**Batch(list(TripReader().read(TRAIN))[:2]).as_tensor_dict())
    assert [len(one.args[0]) for one in encode.call_args_list] == [3]


def test_the_model_can_learn_all_three_tiers_and_is_calibrated(tmp_path):
    settings = {
        "trainer.num_epochs": 40,
        "trainer.checkpointer": None,
        "trainer.optimizer.parameter_groups": [],
        "trainer.optimizer.lr": 0.005,
    }
    few = {
        "validation_data_path": str(TRAIN),
        "dataset_reader.max_instances": 3,
        "validation_dataset_reader.max_instances": 3,
    }
    model = train_fixture("trip", tmp_path, TINY_CPU | settings | few, CPU)
    assert read_metrics(tmp_path)["best_validation_verifiability"] == 1
    assert (
        load_archive(tmp_path / "model.tar.gz").model.calibration.tolist()
        == model.calibration.tolist()
        != [1, 0]
    )


@pytest.mark.parametrize(("name", "has_crf"), [("paper_no_crf", False), ("plausible_only", True)])
def test_the_other_configs(name, has_crf, tmp_path):
    model = train_fixture("trip", tmp_path, QUICK, CONFIGS / f"trip/{name}.jsonnet")
    assert ("validation_accuracy" in read_metrics(tmp_path)) == (name != "plausible_only")
    assert (model.states.bank is not None) == has_crf
    if has_crf:
        # No plausible story has anything unpowered, so the counts forbid it.
        start = model.states.bank.crfs["effect_power"].constrained_transitions()
        assert start.between[0].exp().bool().tolist() == [True, False, True]


def test_the_test_split_is_never_trained_on(shared, tmp_path):
    path = {
        "train_data_path": str(shared / "data/trip/www.sample.json#test"),
        "dataset_reader.max_instances": 2,
    }
    with pytest.raises(ConfigurationError, match="train on the test split"):
        train_fixture("trip", tmp_path, path)


def test_held_out_stories_share_no_base_with_the_rest():
    held, rest = (
        TripReader().examples({"file": str(TRAIN), "held_out_share": 0.3, "part": part})
        for part in ("held_out", "rest")
    )
    bases = [{one.id.split("-")[0] for one in part} for part in (held, rest)]
    assert (len(bases[0]), len(bases[1]), bases[0] & bases[1]) == (2, 5, set())


def scores_of(probabilities, conflicts):
    return StoryScores(torch.tensor(conflicts), 0.0, probabilities.argmax(-1), probabilities)


def test_a_likely_clash_chooses_the_conflict_and_is_its_reason():
    probabilities = torch.zeros(1, 3, 2, len(ATTRIBUTES), MOST_VALUES)
    probabilities[..., 0] = 1
    probabilities[0, 0, EFFECT, INDEX["power"], :3] = torch.tensor([0.55, 0.45, 0])
    probabilities[0, 2, PRECONDITION, INDEX["power"], :3] = torch.tensor([0.1, 0, 0.9])
    story, scores = Story(("A.", "B.", "C."), (Entity("oven"),)), scores_of(probabilities, [0.1, 0.0, 0.0])
    separate, joint = (
        one.decode(story, one.rescored(scores), True) for one in (SeparateDecoder(), JointDecoder())
    )
    assert (separate.conflict, separate.reason) == ((0, 1), None)
    assert (joint.conflict, joint.reason) == ((0, 2), Reason(0, "power", "unpowered", "powered"))


@given(
    st.integers(0, 10**6),
    st.integers(1, 3),
    st.integers(2, 5),
    st.sampled_from([SeparateDecoder(), JointDecoder()]),
)
def test_a_reason_is_always_among_the_states(seed, entities, steps, decoder):
    random = torch.Generator().manual_seed(seed)
    logits = 3 * torch.randn(entities, steps, 2, len(ATTRIBUTES), MOST_VALUES, generator=random)
    is_value = torch.arange(MOST_VALUES) <= torch.tensor([[len(one.values)] for one in ATTRIBUTES])
    scores = scores_of(
        logits.masked_fill(~is_value, -1e4).softmax(-1),
        torch.randn(steps * (steps - 1) // 2, generator=random).tolist(),
    )
    story = decoder.decode(Story(("A.",) * steps, (Entity("x"),) * entities), decoder.rescored(scores), True)
    reason, (first, second) = story.reason, story.conflict
    assume(reason)
    entity = story.entities[reason.entity]
    assert first < second
    assert named_values(entity.effects[first])[reason.attribute] == reason.effect != reason.precondition
    assert named_values(entity.preconditions[second])[reason.attribute] == reason.precondition
