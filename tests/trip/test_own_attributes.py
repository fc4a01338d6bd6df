"""Attributes other than TRIP's, from the config to the report."""

import json
import re

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp import Analyzer
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import dump
from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.formats.attribute_lists import ListedAttribute, attributes_from_json
from cgli_allennlp.trip.formats.json_records import from_json, named_values, to_json
from cgli_allennlp.trip.network.decoding import JointDecoder, SeparateDecoder, StoryScores
from cgli_allennlp.trip.reader import TripReader
from cgli_allennlp.trip.restating import restated
from cgli_allennlp.trip.scoring import official_scores, pair_up
from cgli_allennlp.trip.types import Entity, Example, Reason, Story
from cgli_allennlp.trip.wording import explanation
from tests.support import (
    FIXTURES,
    ROOT,
    TINY_MODELS,
    build_model,
    call,
    predict,
    read_jsonl,
    read_metrics,
    train_fixture,
    write_jsonl,
)

EXAMPLE = ROOT / "examples/sterile_equipment"
CONFIG, TRIP = EXAMPLE / "config.jsonnet", FIXTURES / "trip/train.jsonl"
STERILITY = {
    "name": "sterility",
    "values": ["contaminated", "sterile"],
    "clashes": [["contaminated", "sterile"]],
}
CHARGE = {"name": "charge", "values": ["flat", "low", "full"], "default": "full"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The example's config on the tiny transformer, which learns two of its pairs by heart."""
    folder = tmp_path_factory.mktemp("sterile")
    gold = str(write_jsonl(folder / "gold.jsonl", read_jsonl(EXAMPLE / "train.jsonl")[:2]))
    settings = {
        "train_data_path": gold,
        "validation_data_path": gold,
        "model.encoder.frozen_layers": 1,
        "trainer.num_epochs": 50,
        "trainer.checkpointer": None,
        "trainer.optimizer.parameter_groups": [],
        "trainer.optimizer.lr": 0.005,
        "trainer.validation_metric": "-loss",
    }
    train_fixture("trip", folder / "run", settings, CONFIG)
    predict(folder / "run/model.tar.gz", gold, folder)
    return folder


def test_the_archive_predicts_the_configs_attributes(folder):
    for record in read_jsonl(folder / "predictions.jsonl"):
        assert record["attributes"] == [STERILITY]
        assert record["stories"][1 - record["plausible_story"]]["reason"] == {
            "entity": 0,
            "attribute": "sterility",
            "effect": "contaminated",
            "precondition": "sterile",
        }


def test_the_scorer_follows_them_whether_or_not_the_gold_lists_them(folder):
    bare = [record | {"attributes": None} for record in read_jsonl(folder / "gold.jsonl")]
    for gold in (folder / "gold.jsonl", write_jsonl(folder / "bare.jsonl", bare)):
        scores = json.loads(
            call("cgli", "score", "trip", folder / "predictions.jsonl", gold, "--json").stdout
        )
        assert scores == {name: read_metrics(folder / "run")[f"best_validation_{name}"] for name in scores}
        assert scores["verifiability"] == 1


def test_the_report_follows_them(folder):
    page = folder / "page.html"
    call("cgli", "report", folder / "predictions.jsonl", "--gold", folder / "gold.jsonl", "-o", page)
    assert re.search(r"leaves .{1,5}forceps.{1,5} contaminated, but .* needs it sterile", page.read_text())
    assert "contaminated" in call("cgli", "report", EXAMPLE / "dev.jsonl").stdout


@pytest.mark.parametrize("kind", ["story", "instructions"])
def test_an_analysis_follows_them(folder, kind):
    (example, _) = read_examples(folder / "gold.jsonl")
    analyzer = Analyzer(
        **TINY_MODELS | {"trip_model": folder / "run/model.tar.gz"}, kind=kind, find_references=False
    )
    good, bad = (
        analyzer.analyze({"sentences": list(example.stories[index].sentences)})
        for index in (example.plausible_story, 1 - example.plausible_story)
    )
    first, second = (index + 1 for index in example.conflict)
    assert [one.message for one in bad.findings if one.rule == "wrong-state"] == [
        f'Step {first} leaves "forceps" contaminated, but step {second} needs it sterile.'
    ]
    assert not [one for one in good.conflicts if one.reason.attribute == "sterility"]


def test_the_examples_labels_explain_their_conflicts():
    train, dev = (read_examples(EXAMPLE / f"{name}.jsonl") for name in ("train", "dev"))
    things = [{one.stories[0].entities[0].name for one in part} for part in (train, dev)]
    assert things[0].isdisjoint(things[1])
    for example in train + dev:
        thing, (first, second) = example.stories[1 - example.plausible_story].entities[0], example.conflict
        assert example.attributes[0].clashes(*thing.effects[first], *thing.preconditions[second])


@pytest.mark.parametrize("decoder", [SeparateDecoder(), JointDecoder()])
@pytest.mark.parametrize(
    ("attribute", "effect", "needed", "is_clash"),
    [
        (STERILITY, "contaminated", "sterile", True),
        (STERILITY, "sterile", "contaminated", False),
        (CHARGE, "low", "flat", True),
        (CHARGE, "low", "low", False),
        (CHARGE | {"clashes": []}, "flat", "full", False),
    ],
)
def test_only_the_listed_values_clash(decoder, attribute, effect, needed, is_clash):
    values = torch.zeros(1, 2, 2, 1, dtype=torch.long)
    values[0, 0, 1], values[0, 1, 0] = (attribute["values"].index(one) + 1 for one in (effect, needed))
    probabilities = torch.nn.functional.one_hot(values, len(attribute["values"]) + 1).float()
    scores = StoryScores(torch.zeros(1), 0.0, values, probabilities, attributes_from_json([attribute]))
    story = decoder.decode(Story(("A.", "B."), (Entity("x"),)), decoder.rescored(scores), True)
    assert story.reason == (Reason(0, attribute["name"], effect, needed) if is_clash else None)


@given(st.data(), st.lists(st.sampled_from([*INDEX, STERILITY, CHARGE]), min_size=1, unique_by=str))
def test_a_record_keeps_its_attributes_and_their_order_changes_no_state(data, items):
    attributes = attributes_from_json(items)
    states = st.tuples(*(st.integers(0, len(one.values)) for one in attributes))
    story = Story(("A.",), (Entity("x", (data.draw(states),), (data.draw(states),)),))
    example = Example("1", (story,), attributes=attributes)
    assert from_json(json.loads(json.dumps(to_json(example)))) == example
    assert to_json(restated(example, attributes[::-1]))["stories"] == to_json(example)["stories"]


def test_trips_own_records_list_no_attributes():
    example = read_examples(TRIP)[0]
    assert "attributes" not in to_json(example) | example.to_json()
    assert attributes_from_json([dump(ListedAttribute.of(one)) for one in ATTRIBUTES]) == ATTRIBUTES


def test_trips_files_train_a_model_of_some_of_its_attributes_and_others(tmp_path, caplog):
    attributes = [CHARGE, "exist", "power"]
    reader = TripReader(attributes=attributes)
    examples = [instance["example"].metadata for instance in reader.read(TRIP)]
    assert "the labels for clean, conscious, " in caplog.text
    for one, whole in zip(examples, read_examples(TRIP), strict=False):
        effects = (example.stories[0].entities[0].effects for example in (one, whole))
        for state, full in zip(*effects, strict=True):
            kept = {name: value for name, value in named_values(full).items() if name in attributes}
            assert named_values(state, one.attributes) == kept
    parts = ("model", "dataset_reader", "validation_dataset_reader")
    settings = {f"{part}.attributes": attributes for part in parts} | {"trainer.num_epochs": 1}
    model = train_fixture("trip", tmp_path, settings | {"dataset_reader.max_instances": 4})
    assert [crf.num_tags for crf in model.states.bank.crfs.values()] == [4, 3, 3] * 2


def test_leaving_attributes_out_does_not_leave_them_out_of_the_score():
    gold = read_examples(TRIP)
    few = [restated(one, attributes_from_json(["power"])) for one in gold]
    assert official_scores(pair_up(few, few))["effect_f1"] == 1
    assert official_scores(pair_up(few, gold))["effect_f1"] < 1


def test_a_reader_with_other_attributes_than_the_models_is_refused():
    model = build_model(CONFIG, {"model.encoder.frozen_layers": 1})
    with pytest.raises(ConfigurationError, match=r"\(sterility\) differ from the reader's \(TRIP's 20\)"):
        model(**Batch(list(TripReader().read(TRIP))[:1]).as_tensor_dict())
    with pytest.raises(InputError, match=r"dev.jsonl: example .*\(sterility\) have none in common"):
        list(TripReader().read(EXAMPLE / "dev.jsonl"))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ([], "Write a list of 1 or more"),
        (["sterile"], r'"attributes"\[0]: "sterile" is not one of TRIP'),
        (["open", CHARGE | {"name": "open"}], '"open" is listed twice'),
        ([CHARGE | {"name": "a.b"}], "no dot"),
        ([CHARGE | {"values": ["full", "full"]}], "two or more different names"),
        ([CHARGE | {"default": "ful"}], "'ful' is not a value"),
        ([CHARGE | {"clashes": ["flat", "full"]}], r'clashes\[0] is "flat". Write a list of 2 strings'),
        ([CHARGE | {"clash": []}], 'can have no key "clash"'),
    ],
)
def test_a_bad_list_is_refused(attributes, message):
    with pytest.raises(ConfigurationError, match=message):
        TripReader(attributes=attributes)


def test_a_bad_label_is_named_by_its_line(tmp_path):
    first, second = read_jsonl(EXAMPLE / "dev.jsonl")[:2]
    with pytest.raises(InputError, match="line 2: its attributes differ"):
        read_examples(write_jsonl(tmp_path / "a", [first, second | {"attributes": [STERILITY, CHARGE]}]))
    second["stories"][0]["entities"][0]["effects"][0] = {"sterility": "clean"}
    with pytest.raises(InputError, match=r"line 2: story 1: .*'clean' is not a value of \"sterility\""):
        read_examples(write_jsonl(tmp_path / "b", [first, second]))


@pytest.mark.parametrize(
    ("reason", "message"),
    [
        (Reason(0, "sterile", "no", "yes"), "not sterile, but step 2 needs it sterile"),
        (Reason(0, "booking", "occupied", "free"), "occupied, but step 2 needs it free"),
    ],
)
def test_a_reason_is_worded_in_its_own_attributes_terms(reason, message):
    assert explanation("hood", (0, 1), reason) == f'step 1 leaves "hood" {message}'
