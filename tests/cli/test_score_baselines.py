"""What stands beside the official scores, so that a system that understands nothing does not look good."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.grader import TripGrader
from tests.support import FIXTURES, call, read_jsonl, run, write_jsonl

MOVES, NO_CHANGE = (FIXTURES / f"tables/moves-{name}.jsonl" for name in ("gold", "no-change"))
STORIES = FIXTURES / "trip/dev.jsonl"


def score(*arguments):
    return json.loads(call("cgli", "score", *arguments, "--json").stdout)


def words(*arguments):
    return " ".join(call("cgli", "score", *arguments).stdout.replace("│", " ").split())


def test_predicting_nothing_keeps_its_official_score_and_is_shown_up():
    scores = score("propara", NO_CHANGE, MOVES)
    assert scores["f1"] == scores["baseline_f1"] == 0.857
    assert scores["action_accuracy"] == scores["location_accuracy"] == 0
    assert [scores[f"gold_{name}"] for name in ("inputs", "outputs", "conversions", "moves")] == [0, 0, 0, 8]
    table = words("propara", NO_CHANGE, MOVES)
    assert "no change 1.000 0.750 0.857" in table and "predictions 0.0000 0.0000" in table
    for shown in (table, words("propara", NO_CHANGE, MOVES, "--interval")):
        assert "The gold has no inputs, no outputs, no conversions" in shown


def test_a_narrow_terminal_splits_no_name_or_figure():
    arguments = ("propara", NO_CHANGE, MOVES, "--interval", "--compare", MOVES)
    narrow = run("cgli", "score", *arguments, env={"COLUMNS": "60"}).stdout
    assert "conversions_precision" in narrow
    assert sorted(re.findall(r"[\w.+-]+", narrow)) == sorted(re.findall(r"[\w.+-]+", words(*arguments)))


def test_each_step_counts_its_action_and_its_place(tmp_path):
    def grid(name, **states):
        entities = [{"name": key, "states": value.split(",")} for key, value in states.items()]
        return write_jsonl(tmp_path / name, [{"id": 1, "sentences": ["One.", "Two."], "entities": entities}])

    gold = grid("gold", wax="?,mould,-", candle="-,-,mould")
    scores = score("propara", grid("predicted", candle="-,-,shelf", wax="?,the moulds,the moulds"), gold)
    assert (scores["action_accuracy"], scores["location_accuracy"]) == (3 / 4, 2 / 4)
    assert (scores["baseline_action_accuracy"], scores["baseline_location_accuracy"]) == (1 / 4, 0)


def test_no_change_on_the_dev_split(shared):
    dev = shared / "data/propara/grids.v1.dev.tsv"
    assert score("propara", dev, dev)["baseline_f1"] == 0.457


def test_claiming_no_states_scores_the_baseline(tmp_path):
    answers = [{"id": one.id, "plausible_story": one.plausible_story} for one in read_examples(STORIES)]
    scores = score("trip", write_jsonl(tmp_path / "a", answers), STORIES)
    assert scores["effect_f1"] == scores["baseline_effect_f1"] > 0.5
    assert scores["accuracy"] == 1 and scores["baseline_accuracy"] >= 0.5


def test_stories_with_no_states_or_conflicts_are_named(tmp_path):
    stories = [{"sentences": [text], "entities": ["cup"]} for text in ("Ann drank.", "The cup drank.")]
    path = write_jsonl(tmp_path / "a", [{"id": 1, "stories": stories, "plausible_story": 0}])
    scores = score("trip", path, path)
    assert (scores["gold_states"], scores["gold_conflicts"]) == (0, 0)
    assert "The gold has no states, no conflicts" in words("trip", path, path)


def test_the_commonest_reference_and_label_are_the_baselines(tmp_path):
    gold = write_jsonl(
        tmp_path / "gold",
        [{"id": key, "reference": one} for key, one in enumerate(["it", "It", "the pan", "you"])],
    )
    answers = write_jsonl(tmp_path / "a", [one | {"candidates": ["you"]} for one in read_jsonl(gold)])
    scores = score("implicit", answers, gold)
    assert (scores["recall_at_1"], scores["baseline_recall_at_1"]) == (0.25, 0.5)
    labels = tmp_path / "labels.tsv"
    names = ("NEUTRAL", "PLAUSIBLE", "PLAUSIBLE", "PLAUSIBLE", "IMPLAUSIBLE")
    labels.write_text("".join(f"0_{number}\t{name}\n" for number, name in enumerate(names, 1)))
    assert score("claire", labels, labels) == {"accuracy": 1, "baseline_accuracy": 0.6}


def test_resampled_state_scores_equal_the_official_ones_on_repeated_pairs():
    scorer, gold = TripGrader(), read_examples(FIXTURES / "trip/train.jsonl")
    answers = [replace(one, conflict=None) for one in gold[:2]] + scorer.trivial_answers(gold)[2:]
    pairs = scorer.paired(answers, gold)
    statistics = scorer.statistics(scorer.tallies(pairs))
    for weights in np.random.default_rng(0).integers(0, 3, (5, len(pairs))):
        official = scorer.own_scores(
            [pair for pair, count in zip(pairs, weights, strict=True) for _ in range(count)]
        )
        resampled = {
            name: statistic(weights[None].astype(float)).item() for name, statistic in statistics.items()
        }
        assert resampled == pytest.approx(official, abs=1e-4)
