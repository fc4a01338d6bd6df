"""`cgli score` on what other systems write: their formats, their faults, and how sure a score is."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from cgli_allennlp.implicit.claire_grader import ClaireGrader
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.plugin.grader import own_part
from cgli_allennlp.trip.formats import read_examples
from tests.support import ARCHIVES, DEV, FIXTURES, call, predict, read_jsonl, write_jsonl

TABLES = FIXTURES / "tables"
GOLD, CLAIRE = TABLES / "gold.jsonl", FIXTURES / "implicit_references/claire_data.tsv"
FOLDERS = {"propara": "propara", "trip": "trip", "implicit": "implicit_references", "flow": "flow"}
MAIN = {"propara": "f1", "trip": "accuracy", "implicit": "recall_at_1", "flow": "gap_f1"}


def score(*arguments):
    return json.loads(call("cgli", "score", *arguments, "--json").stdout)


def refusal(*arguments):
    return call("cgli", "score", *arguments, status=2).stderr


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def gold_of(task):
    return FIXTURES / FOLDERS[task] / "dev.jsonl"


def right_answers(task):
    """Ids and answers, with none of the text."""
    records = read_jsonl(gold_of(task))
    if task == "propara":
        return [
            {"id": one["para_id"], "entities": one["participants"], "states": one["states"]}
            for one in records
        ]
    if task == "trip":
        pairs = read_examples(gold_of(task))
        return [
            {"id": one.id, "plausible_story": one.plausible_story, "conflict": one.conflict} for one in pairs
        ]
    if task == "implicit":
        return [{"id": one["id"], "candidates": [one["reference"]]} for one in records]
    return [
        {key: value for key, value in one.items() if key not in ("sentences", "title")} for one in records
    ]


@pytest.mark.parametrize("task", MAIN)
def test_ids_and_answers_are_enough(task, tmp_path):
    assert score(task, write_jsonl(tmp_path / "a", right_answers(task)), gold_of(task))[MAIN[task]] == 1


@pytest.mark.parametrize("task", MAIN)
def test_faults_are_listed_together_or_counted_as_wrong(task, tmp_path):
    first, second, *rest = right_answers(task)
    failed = {"id": second["id"], "error": "timed out"}
    path = write_jsonl(tmp_path / "a", [failed, *rest, first | {"id": "stray"}])
    path.write_text(path.read_text() + "Sure! Here are the answers.\n")
    message = refusal(task, path, gold_of(task))
    for part in ("line 1: this input failed", "not JSON", f'missing: "{first["id"]}"', '"stray"', "4 faults"):
        assert part in message
    assert "2 faults" in refusal(task, path, gold_of(task), "--subset")

    scores = score(task, path, gold_of(task), "--count-wrong", "--per-item", tmp_path / "items")
    total = len(rest) + 2
    assert scores[MAIN[task]] == pytest.approx(len(rest) / total, abs=1e-3)
    assert [scores[name] for name in ("scored", "missing", "malformed", "extra")] == [total, 1, 1, 1]
    assert [(one["status"], one[MAIN[task]]) for one in read_jsonl(tmp_path / "items")] == [
        ("missing", 0),
        ("malformed", 0),
        *[("answered", 1)] * len(rest),
    ]


@pytest.mark.parametrize("task", MAIN)
def test_a_subset_says_how_much_it_covers(task, tmp_path):
    _, *rest = right_answers(task)
    result = call(
        "cgli", "score", task, write_jsonl(tmp_path / "a", rest), gold_of(task), "--subset", "--json"
    )
    assert json.loads(result.stdout)[MAIN[task]] == 1
    assert f"{len(rest)} of the gold's {len(rest) + 1}" in result.stderr and "1 missing" in result.stderr


@pytest.mark.parametrize("task", MAIN)
def test_intervals_and_a_paired_test(task, tmp_path):
    answers, name = right_answers(task), MAIN[task]
    whole, part = write_jsonl(tmp_path / "a", answers), write_jsonl(tmp_path / "b", answers[1:])
    scores = score(task, part, gold_of(task), "--count-wrong", "--interval", "--compare", whole)
    assert scores[f"{name}_low"] < scores[name] < scores[f"{name}_high"] == scores[f"{name}_other"] == 1
    assert scores[f"{name}_difference"] == pytest.approx(scores[name] - 1)
    assert scores[f"{name}_difference_low"] == pytest.approx(scores[f"{name}_low"] - 1)
    # One answer's difference is as likely one way round as the other.
    assert scores[f"{name}_p"] == 1


def test_the_test_is_a_sign_test_on_right_and_wrong_answers(tmp_path):
    gold = write_jsonl(tmp_path / "gold", [{"id": key, "reference": "it"} for key in range(100)])
    first, second = (
        write_jsonl(
            tmp_path / str(right.stop),
            [{"id": key, "candidates": ["it"] * (key in right)} for key in range(100)],
        )
        for right in (range(60), range(15, 65))
    )
    scores = score("implicit", first, gold, "--interval", "--compare", second)
    assert scores["recall_at_1_p"] == pytest.approx(stats.binomtest(15, 20).pvalue, abs=0.01)
    expected = np.divide(stats.binom.interval(0.95, 100, 0.6), 100)
    assert [scores["recall_at_1_low"], scores["recall_at_1_high"]] == pytest.approx(expected, abs=0.011)
    assert "+0.1000" in call("cgli", "score", "implicit", first, gold, "--compare", second).stdout


def test_words_for_states_are_not_places():
    result = call("cgli", "score", "propara", TABLES / "state-words.jsonl", GOLD, "--json")
    assert json.loads(result.stdout)["f1"] == 1 and '"none" as "-"' in result.stderr


def test_what_the_official_scorer_accepts_keeps_its_score(tmp_path):
    rows = call("cgli", "export", "propara", GOLD).stdout
    # It would refuse a CREATE from a word, so that file has no official score to keep.
    assert score("propara", written(tmp_path / "a", rows.replace("-", "\u2013")), GOLD)["f1"] == 1
    result = call(
        "cgli", "score", "propara", written(tmp_path / "a", rows.replace("?", "unknown")), GOLD, "--json"
    )
    assert (
        json.loads(result.stdout)["moves_f1"] == 0.667 and '"unknown" is taken for a place' in result.stderr
    )


@pytest.mark.parametrize("more", ["", "\tnowhere\tsomewhere"], ids=["five", "seven"])
def test_the_sentence_level_format(more, tmp_path):
    rows = (TABLES / "five-columns.tsv").read_text()
    assert score("propara", written(tmp_path / "a", rows.replace("\n", f"{more}\n")), GOLD)["f1"] == 1
    assert call("cgli", "export", "propara", GOLD, "--format", "sentence-level").stdout == rows


def test_every_bad_row_is_named(tmp_path):
    rows = call("cgli", "export", "propara", GOLD).stdout.replace("MOVE", "GO").replace("CREATE", "NONE")
    message = refusal("propara", written(tmp_path / "a", rows), GOLD)
    assert 'line 1: "GO"' in message and "line 4: " in message and "2 faults" in message


def test_sentence_level_files_get_the_official_scores(shared, tmp_path):
    oracles = json.loads((shared / "oracles/expected.json").read_text())
    (oracle,) = (one for one in oracles if one["predictions"].endswith("cgli.test.tsv"))
    crowd, path = shared / "data/propara/sentence_level", tmp_path / "five.tsv"
    options = ("--format", "sentence-level", "--gold", crowd, "-o", path)
    call("cgli", "export", "propara", shared / oracle["predictions"], *options)
    expected = {name: oracle["scores"][name] for name in ("cat1", "cat2", "cat3", "macro", "micro")}
    assert own_part(score("propara", path, crowd)) == expected
    assert own_part(score("propara", path, shared / oracle["gold"], "--sentence-level", crowd)) == expected


def test_claires_submissions(tmp_path):
    ratings = [one.plausibility for gap in read_gaps(CLAIRE) for one in gap.candidates]
    expected = round(stats.spearmanr([1, 2, 3, 4, 5] * 3, ratings).statistic, 4)
    submitted, labels = TABLES / "claire-submission.tsv", CLAIRE.with_name("claire_labels.tsv")
    assert score("claire", submitted, CLAIRE)["spearman"] == expected
    logits = written(tmp_path / "a", submitted.read_text().replace("\t1", "\t-7.5"))
    assert score("claire", logits, CLAIRE) == {"spearman": expected}
    assert own_part(score("claire", labels, written(tmp_path / "alone", labels.read_text()))) == {
        "accuracy": 1
    }

    faulty = written(tmp_path / "b", "0_1\tmaybe\n" + "".join(labels.read_text().splitlines(True)[2:10]))
    message = refusal("claire", faulty, CLAIRE)
    assert all(
        part in message for part in ('line 1: the label is "maybe"', "0_2 has no answer", 'missing: "2"')
    )
    assert score("claire", faulty, CLAIRE, "--count-wrong")["accuracy"] == round(8 / 15, 4)


@pytest.mark.parametrize(("layout", "name"), [("scores", "spearman"), ("labels", "accuracy")])
def test_claires_submissions_are_exported_in_the_datas_order(layout, name, tmp_path):
    records = [
        {
            "id": gap.id,
            "candidates": [
                {"text": one.text, "plausibility": one.plausibility} for one in gap.candidates[::-1]
            ],
        }
        for gap in read_gaps(CLAIRE)
    ]
    path = tmp_path / "answer.tsv"
    call(
        "cgli",
        "export",
        "claire",
        write_jsonl(tmp_path / "a", records),
        "--gold",
        CLAIRE,
        "--format",
        layout,
        "-o",
        path,
    )
    assert path.read_text().startswith(
        {"scores": "0_1\t5.0\n0_2\t4.5\n", "labels": "0_1\tPLAUSIBLE\n"}[layout]
    )
    assert score("claire", path, CLAIRE)[name] == 1


def test_resampled_correlation_equals_scipys_on_repeated_gaps():
    grader, gold, random = ClaireGrader(), read_gaps(CLAIRE), np.random.default_rng(0)
    answers = [
        replace(
            gap, candidates=tuple(replace(one, plausibility=random.integers(4) / 4) for one in gap.candidates)
        )
        for gap in gold
    ]
    tallies = grader.tallies(list(zip(answers, gold, strict=True)))
    weights = np.array(list(product(range(3), repeat=3))[1:])
    expected = [
        stats.spearmanr(np.concatenate(np.repeat(tallies, row, 0))[:, :2]).statistic for row in weights
    ]
    assert grader.statistics(tallies)["spearman"](weights.astype(float)) == pytest.approx(expected)


def test_the_predictions_of_evaluate_are_scored(tmp_path):
    archive, output = ARCHIVES / "propara.tar.gz", tmp_path / "batches.jsonl"
    # This also splits each paragraph by entity.
    overrides = json.dumps({"validation_dataset_reader": {"type": "propara", "entities_per_instance": 1}})
    call("allennlp", "evaluate", archive, DEV, "--predictions-output-file", output, "-o", overrides)
    assert "prediction" in read_jsonl(output)[0]
    assert score("propara", output, DEV) == score("propara", predict(archive, DEV, tmp_path), DEV)


@pytest.mark.parametrize("task", ["trip", "implicit", "flow"])
def test_the_other_tasks_batches_are_scored(task, tmp_path):
    archive, batches = ARCHIVES / f"{FOLDERS[task]}.tar.gz", tmp_path / "batches.jsonl"
    call("allennlp", "evaluate", archive, gold_of(task), "--predictions-output-file", batches)
    predicted = predict(archive, gold_of(task), tmp_path, "--use-dataset-reader")
    assert score(task, batches, gold_of(task)) == score(task, predicted, gold_of(task))
