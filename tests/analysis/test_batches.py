"""The documents of a batch share their transformer calls."""

from dataclasses import replace

import pytest

from cgli_allennlp import Analyzer
from cgli_allennlp.trip.types import Reason
from tests.support import TINY_MODELS, approximately

THINGS = ("soup", "sauce", "dough")


def steps(thing, count=8):
    verbs = ("Stir", "Heat", "Taste", "Cool", "Strain", "Salt", "Cover", "Serve")
    return [f"{verb} the {thing}." for verb in verbs[:count]]


def analyzer_for(kind):
    return Analyzer(**TINY_MODELS, kind=kind, find_references=False)


def record_calls(analyzer, task):
    """Returns a list that gains the rows of each call of the last layer of the task's transformer."""
    rows, transformer = [], analyzer.models.predictor(task)._model.pretrained_parts["transformer"]
    transformer.batch_pieces = 100_000
    transformer.network.encoder.layer[-1].register_forward_pre_hook(
        lambda _, arguments: rows.append(len(arguments[0]))
    )
    return rows


@pytest.mark.parametrize(("kind", "task"), [("story", "trip"), ("instructions", "flow")])
def test_a_batch_takes_one_call_and_changes_no_answer(kind, task, monkeypatch):
    # With no limit on padding, lengths do not divide a batch.
    monkeypatch.setattr("cgli_allennlp.modules.batching._MOST_PADDING", 1)
    analyzer = analyzer_for(kind)
    # Each has a section of two windows, and a section of one.
    texts = [f"# One\n\n{' '.join(steps(one))}\n\n# Two\n\n{' '.join(steps(one, 3))}\n" for one in THINGS]
    rows = record_calls(analyzer, task)
    alone = [one.to_json() for one in analyzer.analyze_many(texts, batch_size=1)]
    together = [one.to_json() for one in analyzer.analyze_many(texts)]
    assert together == approximately(alone)
    assert len(rows) == len(texts) + 1
    assert rows[-1] == sum(rows[:-1]) >= 2 * len(texts)


def test_each_window_gets_its_own_answer(monkeypatch):
    def judged(story):
        rows = [row for row, text in enumerate(story.sentences) if text.startswith(("Melt", "Slice"))]
        reason = Reason(0, "solid", "fluid", "solid")
        conflict = tuple(rows) if len(rows) == 2 else None
        return replace(story, plausibility=0.0, conflict=conflict, conflict_confidence=1.0, reason=reason)

    analyzer = analyzer_for("story")
    monkeypatch.setattr(analyzer.models.predictor("trip"), "judge_all", lambda stories: map(judged, stories))
    texts = [
        [*steps("butter", 6), "Melt the butter.", "Slice the butter."],
        steps("soup"),
        ["Melt the cheese.", "Slice the cheese."],
    ]
    analyses = analyzer.analyze_many({"sentences": text} for text in texts)
    assert [
        [(one.sentences, analysis.entities[one.reason.entity].name) for one in analysis.conflicts]
        for analysis in analyses
    ] == [[((6, 7), "butter")], [], [((0, 1), "cheese")]]


def test_a_long_step_fails_its_own_document_alone_and_is_named_there():
    long = [*steps("soup"), "Stir the soup " + "very quickly and " * 100 + "slowly."]
    texts = ["".join(f"{n}. {step}\n" for n, step in enumerate(one, 11)) for one in (steps("sauce"), long)]
    good, bad = analyzer_for("story").analyze_many(texts)
    assert len(good.sentences) == 8
    assert bad.error.startswith("line 9: step 19 has ") and "word pieces" in bad.error
