"""What an analysis reads off the flow graph, with the bundled model."""

import json

import pytest

from cgli_allennlp import Analysis, Analyzer
from cgli_allennlp.analysis import models
from cgli_allennlp.pretrained import model_path
from tests.support import RELEASED_MODELS, ROOT, TINY_MODELS, call, write_jsonl

RICE = {
    "id": "rice",
    "supplies": ["1 onion", "1 cup  rice", "2 cups stock"],
    "sentences": [
        "Fry the **onion** in a large pot.",
        "Stir in the rice and pour in the stock.",
        "Simmer for 20 minutes.",
        "Spoon into a bowl.",
    ],
}


def test_the_grid_the_supplies_and_the_references_are_one_graph(bundled_analyzer):
    record = bundled_analyzer.analyze(RICE).to_json()
    assert (record["kind"], record["task"]) == ("instructions", "flow")
    assert [(one["text"], one["steps"]) for one in record["supplies"]] == [
        ("1 onion", [0, 1, 2, 3]),
        ("1 cup  rice", [1, 2, 3]),
        ("2 cups stock", [1, 2, 3]),
    ]
    assert record["supplies"][1]["places"] == ["?", "large pot", "large pot", "bowl"]
    for supply, entity in zip(record["supplies"], record["entities"], strict=False):
        assert entity["states"] == ["?", *supply["places"]]
    said = [RICE["sentences"][one["sentence"]][one["start"] : one["end"]] for one in record["mentions"]]
    assert said == ["onion", "large pot", "rice", "stock", "bowl"]
    assert {(2, 7), (3, 6)} <= {(gap["sentence"], gap["offset"]) for gap in record["implicit_references"]}
    assert Analysis.from_json(record).to_json() == record


def test_an_analysis_can_be_scored(bundled_analyzer, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [bundled_analyzer.analyze(RICE).to_json()])
    key = RICE | {"verbs": [], "omitted": [], "handled": [[True] * 4] * 3, "places": [["pot"] * 4] * 3}
    scores = json.loads(
        call("cgli", "score", "flow", path, write_jsonl(tmp_path / "k.jsonl", [key]), "--json").stdout
    )
    assert (scores["steps_exact"], scores["place_accuracy"]) == (0.75, 0.5833)


def test_a_users_entities_are_followed_through_the_graph(bundled_analyzer):
    analysis = bundled_analyzer.analyze(RICE, entities=["broth; stock", "saffron"])
    assert [(one.name, one.states[-1]) for one in analysis.entities] == [
        ("broth; stock", "bowl"),
        ("saffron", "?"),
    ]


def test_each_procedure_of_a_file_has_its_own_supplies(bundled_analyzer):
    recipe = "# {0}\n\n## Ingredients\n\n- 2 {0}\n\n## Method\n\n1. Put the {0} in a {1}.\n2. Cook.\n\n"
    analysis = bundled_analyzer.analyze(recipe.format("leeks", "pot") + recipe.format("apples", "dish"))
    assert [(one.steps, one.places[-1]) for one in analysis.supplies] == [((0, 1), "pot"), ((2, 3), "dish")]
    assert not analysis.findings


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Chop an onion. Add to the pan.", "instructions"),
        ("You should sand the edge first. The wood is soft.", "instructions"),
        ((ROOT / "samples/rain.txt").read_text(), "process"),
        ("Ann unplugged the oven. Ann baked a pie in the oven.", "story"),
        ("She opens the door. She walks in.", "story"),
    ],
)
def test_the_kind_is_told_from_the_text(text, kind):
    assert Analyzer(find_references=False, find_conflicts=False, **RELEASED_MODELS).analyze(text).kind == kind


def test_a_recipe_loads_only_the_flow_model(bundled_analyzer, monkeypatch):
    asked, predictor = set(), models.Models.predictor
    monkeypatch.setattr(
        models.Models, "predictor", lambda self, task: asked.add(task) or predictor(self, task)
    )
    analysis = bundled_analyzer.analyze((ROOT / "samples/traybake.md").read_text())
    assert asked == {"flow"}
    assert [(one.rule, one.line) for one in analysis.findings if one.severity != "suggestion"] == [
        ("unused-supply", 21),
        ("unlisted-supply", 29),
    ]


@pytest.mark.parametrize(
    "text",
    [RICE, "Ann unplugged the oven. Ann baked a pie in the oven.", "Rain falls. The river carries sand."],
    ids=["instructions", "story", "process"],
)
def test_naming_the_bundled_archives_changes_no_answer(text, bundled_analyzer):
    named = Analyzer(
        **{f"{task}_model": model_path(task) for task in ("propara", "trip", "implicit", "flow")}
    )
    assert named.analyze(text).to_json() == bundled_analyzer.analyze(text).to_json()


def test_the_tracker_and_the_resolver_of_instructions_are_options_of_their_own(monkeypatch):
    asked, predictor = set(), models.Models.predictor
    monkeypatch.setattr(
        models.Models, "predictor", lambda self, task: asked.add(task) or predictor(self, task)
    )
    for options, tasks in [
        ({}, {"flow"}),
        ({"tracker": "propara"}, {"flow", "propara"}),
        ({"resolver": "implicit"}, {"flow", "implicit"}),
    ]:
        asked.clear()
        Analyzer(**TINY_MODELS, **options).analyze("Boil the leek. Drain the leek.", entities=["leek"])
        assert asked == tasks


def test_a_groups_name_means_what_is_made_of_its_lines(bundled_analyzer):
    analysis = bundled_analyzer.analyze((ROOT / "samples/traybake.md").read_text())
    flow = analysis.flow
    (crumble,) = (one for one in flow.mentions if flow.instructions.text(one.span) == "crumble")
    assert analysis.sources[flow.actions[crumble.result].span.sentence].label == "2"
    assert "baking tin" not in [use.text for use in analysis.supply_uses.uses]
