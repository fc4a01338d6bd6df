import json
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX, UNKNOWN
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.formats.json_records import from_json, to_json
from cgli_allennlp.trip.scoring import Tier, official_scores, pair_up, single_story_scores, tier
from cgli_allennlp.trip.types import Entity, Example, Story
from tests.support import FIXTURES, call, read_jsonl, write_jsonl

DEV = FIXTURES / "trip/dev.jsonl"
STATES = st.tuples(*(st.integers(0, len(attribute.values)) for attribute in ATTRIBUTES))


def state(**values):
    return tuple(values.get(name, 0) for name in INDEX)


def pair(effect, precondition):
    story = Story(("A.", "B."), (Entity("oven", (UNKNOWN, precondition), (effect, UNKNOWN)),))
    return Example("1", (replace(story, sentences=("C.", "D.")), story), 0, (0, 1))


def test_the_official_scorers_values(shared):
    (expected,) = [
        one for one in json.loads((shared / "oracles/expected.json").read_text()) if "trip" in one["gold"]
    ]
    result = call(
        "cgli", "score", "trip", shared / expected["predictions"], shared / expected["gold"], "--json"
    )
    assert json.loads(result.stdout).items() >= expected["scores"].items()


def test_the_official_files_agree_with_the_json_lines(shared):
    lines = {one.id: one for one in read_examples(shared / "data/trip/dev.json")}
    pairs = read_examples(shared / "data/trip/www_2s_new.sample.json#dev,cloze")
    assert len(pairs) == 10
    assert official_scores(pair_up(pairs, [lines[one.id] for one in pairs])) == dict.fromkeys(
        ("accuracy", "consistency", "verifiability", "effect_f1", "precondition_f1"), 1
    )
    by_pair, by_story = (
        read_examples(shared / f"data/trip/{name}.sample.json#order") for name in ("www_2s_new", "www")
    )
    assert len(by_pair) == 30
    assert {(frozenset(one.stories), one.conflict) for one in by_pair} == {
        (frozenset(one.stories), one.conflict) for one in by_story
    }


def test_raw_labels_and_the_last_conflict_before_the_breakpoint(tmp_path):
    rows = [{"power": [["oven", 3]], "location": [["oven", 7]]}, {}, {"open": [["door", 8]]}]
    story = {"sentences": ["A.", "B.", "C."], "states": rows, "breakpoint": -1, "confl_sents": []}
    stories = {
        "5": story | {"example_id": "5", "plausible": True},
        "5-O1": story | {"example_id": "5-O1", "plausible": False, "breakpoint": 2, "confl_sents": [0, 1]},
    }
    (tmp_path / "www.json").write_text(json.dumps({"train": stories}, indent=2))
    (example,) = read_examples(tmp_path / "www.json#train,order")
    oven, door = example.stories[1].entities
    assert (example.id, example.conflict) == ("5-O1-5|5-O1-5-O1", (1, 2))
    assert (oven.preconditions[0], oven.effects[0]) == (
        state(power=2, location=7),
        state(power=1, location=7),
    )
    assert (door.preconditions, door.effects) == ((UNKNOWN, UNKNOWN, state(open=2)), (UNKNOWN,) * 3)


@pytest.mark.parametrize(
    ("effect", "precondition", "reached"),
    [
        (state(power=1), UNKNOWN, Tier.VERIFIABILITY),
        (state(power=1, functional=2), state(power=2), Tier.VERIFIABILITY),
        (state(power=1, wet=1), state(power=2), Tier.CONSISTENCY),
        (state(exist=2), state(exist=2), Tier.CONSISTENCY),
    ],
)
def test_verifiability_needs_a_claim_and_no_wrong_one(effect, precondition, reached):
    gold = pair(state(power=1, exist=2), state(power=2, exist=2))
    assert tier(pair(effect, precondition), gold) == reached
    assert tier(replace(pair(effect, precondition), conflict=None), gold) == Tier.ACCURACY


def test_missing_rows_are_unknown(tmp_path):
    records = read_jsonl(DEV)[:2]
    records[0]["states"][1].pop()
    (example,) = read_examples(write_jsonl(tmp_path / "short.json", records))
    assert example.stories[0].entities[1].effects[2:] == (state(conscious=2), UNKNOWN)


@given(STATES, STATES)
def test_json_round_trip(effect, precondition):
    example = pair(effect, precondition)
    assert from_json(json.loads(json.dumps(to_json(example)))) == example


def test_the_order_of_examples_and_entities_does_not_count():
    gold = read_examples(DEV)
    shuffled = [
        replace(one, stories=tuple(replace(s, entities=s.entities[::-1]) for s in one.stories))
        for one in gold
    ]
    Random(0).shuffle(shuffled)
    assert set(official_scores(pair_up(shuffled, gold)).values()) == {1}


def test_single_story_scores():
    def judged(number, good, bad):
        stories = (Story((f"good {number}",), (), good), Story((f"bad {number}",), (), bad))
        return (Example(number, stories, 0),) * 2

    pairs = [judged(number, (number + 1) / 10, 0.15 if number < 6 else 0.95) for number in range(10)]
    scores = single_story_scores(pairs)
    assert (scores["auroc"], scores["recall_at_10_false_alarms"]) == (0.58, 0.6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda records: records.pop(), "line 7: this story has no partner"),
        (lambda records: records[0].update(plausible=True), "line 2: .* both plausible"),
        (lambda records: records[0].update(confl_pairs=[[1, 9]]), "line 1: a sentence of the conflict is 9"),
        (
            lambda records: records[1]["states"][0][0][0].__setitem__(8, 3),
            'line 2: the power of "ladder" is 3',
        ),
    ],
)
def test_bad_lines_are_named(damage, message, tmp_path):
    records = read_jsonl(DEV)
    damage(records)
    with pytest.raises(InputError, match=message):
        read_examples(write_jsonl(tmp_path / "bad.json", records))
