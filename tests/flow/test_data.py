import json
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.formats.json_records import from_json, to_json
from cgli_allennlp.flow.scoring import score_flows
from cgli_allennlp.flow.tracks import supply_tracks
from cgli_allennlp.flow.variations import varied
from tests.support import CONFIGS, FIXTURES, call, write_jsonl

TRAIN = FIXTURES / "flow/train.jsonl"
LABELS = {
    "id": "1",
    "supplies": [
        {"text": "2 eggs", "steps": [0, 1, 2], "places": ["bowl", "bowl", "pan"]},
        {"text": "1 cup flour", "steps": [1, 2], "places": ["?", "bowl", "pan"]},
    ],
    "sentences": ["Beat the eggs in a bowl.", "Stir in the flour.", "Pour into a pan."],
    "actions": [
        {"sentence": 0, "start": 0, "end": 4, "supplies": [0], "takes": []},
        {"sentence": 1, "start": 0, "end": 7, "supplies": [1], "takes": [0]},
        {"sentence": 2, "start": 0, "end": 4, "supplies": [], "takes": [1]},
    ],
    "implicit_references": [{"sentence": 2, "offset": 5, "candidates": [{"text": "the batter"}]}],
}


def tracks(identifier):
    flow = next(flow for flow in read_flows(TRAIN) if flow.id == identifier)
    return {text: (steps, places) for text, steps, places in supply_tracks(flow)}


def test_a_thing_in_a_mixture_is_where_the_mixture_is():
    assert tracks("salad")["3 tbsp oil"] == ((0, 2), ("jar", "jar", "bowl", "bowl"))


def test_discarding_a_part_leaves_the_rest():
    found = tracks("bean-soup")
    assert found["1 bay leaf"] == ((0, 1, 2), ("pot", "pot", "-", "-"))
    assert found["2 cups beans"] == ((0, 1, 2, 3), ("pot",) * 4)


def test_without_a_list_the_supplies_are_what_the_steps_bring_in():
    assert tracks("washing-cells") == {
        "cells": ((0, 1, 2, 3), ("tube",) * 4),
        "buffer": ((3,), ("?", "?", "?", "tube")),
    }


def test_a_link_to_a_discard_takes_what_the_discard_left():
    flow = next(flow for flow in read_flows(TRAIN) if flow.id == "bean-soup")
    *earlier, taker, last = flow.actions
    assert flow.actions[taker.takes[0]].kind == "discard"
    past_it = replace(flow, actions=(*earlier, replace(taker, takes=(1,)), last))
    assert supply_tracks(past_it) == supply_tracks(flow)


def test_labels_need_only_the_keys_of_the_documented_layout():
    flow = from_json(LABELS)
    assert [flow.instructions.text(action.place) for action in flow.actions] == ["bowl", "bowl", "pan"]


def test_varied_graphs_survive_json_and_stay_in_order():
    flows, random = read_flows(CONFIGS / "flow/model_labelled.train.jsonl"), Random(1)
    variations = [varied(flow, flows, random) for flow in random.sample(flows, 80)]
    assert any(mention.unmade for flow in variations for mention in flow.mentions)
    for flow in variations:
        again = from_json(json.loads(json.dumps(to_json(flow))))
        assert (again.instructions, again.actions, again.mentions) == (
            flow.instructions,
            flow.actions,
            flow.mentions,
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"actions": [{"sentence": 0, "start": 0, "end": 4, "takes": [0]}]},
            'action 0: an index in "takes" is 0',
        ),
        ({"actions": [{"sentence": 3, "start": 0, "end": 4}]}, '"sentence" is 3'),
        ({"actions": [{"sentence": 0, "start": 0, "end": 4, "kind": "fry"}]}, "Write one of: change, move"),
        ({"actions": [LABELS["actions"][0], {"sentence": 0, "start": 0, "end": 2}]}, "in reading order"),
        ({"verbs": [[0, 0, 4]], "omitted": [], "links": [[0, 1]]}, 'an index in "links" is 1'),
        (
            {"implicit_references": [LABELS["implicit_references"][0] | {"role": "tool"}]},
            "one of: object, goal",
        ),
        ({"implicit_references": [LABELS["implicit_references"][0] | {"result": 3}]}, '"result" is 3'),
        ({"supplies": "eggs"}, '"supplies" is "eggs". Write a list'),
        ({"supplies": [{"text": "eggs", "places": ["bowl"]}]}, '"eggs" has 1 places, but there are 3'),
    ],
)
def test_bad_labels_are_named_with_their_line(tmp_path, change, message):
    path = write_jsonl(tmp_path / "labels.jsonl", [LABELS, LABELS | {"id": "2"} | change])
    error = call("cgli", "score", "flow", path, path, status=2).stderr
    assert f"{path}, line 2: " in error
    assert message in error


@pytest.mark.parametrize(
    "part", ["recipes.train", "recipes.dev", "protocols.dev", "british.dev", "how_tos.dev", "mstg.dev"]
)
def test_the_published_files_give_the_reference_keys(shared, part):
    ours, keys = read_flows(f"{shared}/data#{part}"), read_flows(shared / f"oracles/flow/{part}.jsonl")
    assert [(one.id, one.instructions, one.key) for one in ours] == [
        (one.id, one.instructions, one.key) for one in keys
    ]
    scores = score_flows(ours, keys)
    assert scores["gap_f1"] > 0.99
    if part.startswith("recipes"):
        assert scores["steps_exact"] > 0.97
        assert scores["place_accuracy"] > 0.9
    elif not part.startswith("protocols"):
        assert scores["link_f1"] > 0.999


def test_a_protocol_that_either_set_holds_out_is_in_neither_train_split(shared):
    def titles(flows):
        return {"".join(filter(str.isalnum, flow.instructions.title.lower())) for flow in flows}

    keys = ("mstg.dev", "protocols.dev", "protocols.test")
    held_out = titles(flow for part in keys for flow in read_flows(shared / f"oracles/flow/{part}.jsonl"))
    mstg, xwlp = (read_flows(f"{shared}/data#{name}.train") for name in ("mstg", "protocols"))
    assert min(len(mstg), len(xwlp)) > 100
    assert held_out.isdisjoint(titles(mstg + xwlp))
    # What is in neither of MSTG's other splits is in its test split.
    assert {flow.id.replace("proto", "protocol") for flow in xwlp} <= {flow.id for flow in mstg}


@pytest.mark.parametrize("part", ["recipes.dev", "protocols.dev", "british.dev", "how_tos.dev"])
def test_scores_equal_the_reference_scorers(shared, tmp_path, part):
    key, random = shared / f"oracles/flow/{part}.jsonl", Random(2)
    records = [to_json(flow) for flow in read_flows(f"{shared}/data#{part}")]
    for record in records:
        for supply in record["supplies"]:
            supply["steps"] = [step for step in supply["steps"] if random.random() < 0.95]
            supply["places"] = [
                random.choice([place] * 4 + ["Dutch oven", "?", "oven dishes"]) for place in supply["places"]
            ]
        for gap in record["implicit_references"]:
            gap["offset"] = random.choice(
                [gap["offset"]] * 4 + [0, len(record["sentences"][gap["sentence"]])]
            )
            others = [{"text": text} for text in ("the mixture", "the eggs", "2")]
            gap["candidates"] = [random.choice(gap["candidates"] + others)]
        del record["mentions"]
        for index, action in enumerate(record["actions"]):
            if random.random() < 0.2:
                action.update(takes=random.sample(range(index), min(index, 2)), divides=[])
            if random.random() < 0.1 and action["end"] < len(record["sentences"][action["sentence"]]):
                action.update(start=action["end"], end=action["end"] + 1)
    path = write_jsonl(tmp_path / "noisy.jsonl", records)
    reference = subprocess.check_output(
        [sys.executable, "-B", shared / "oracles/flow/score_links.py", path, key],
        env={"PYTHONPATH": str(key.parent)},
    )
    ours = json.loads(call("cgli", "score", "flow", path, key, "--json").stdout)
    assert ours == json.loads(reference)
    assert 0.3 < ours["gap_f1"] < 0.99
