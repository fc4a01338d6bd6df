import json
import re
from dataclasses import replace

import pytest

from cgli_allennlp import Analysis
from cgli_allennlp.documents.reading import from_record
from cgli_allennlp.implicit.types import Candidate, FoundGap
from cgli_allennlp.propara.types import Entity
from cgli_allennlp.text.spans import Span
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.formats.json_records import to_json
from cgli_allennlp.trip.types import Contradiction, Reason
from tests.support import ARCHIVES, DEV, FIXTURES, TINY_OPTIONS, call, read_jsonl, write_jsonl

SENTENCES = ("Put the dough in a tin.", "Unplug the oven <img src=x>.", "Bake for an hour.")
DOUGH = replace(
    Entity.from_states("dough", ("?", "tin", "tin", "-")),
    spans=(None, Span(0, 19, 22), Span(0, 19, 22), None),
    confidence=(0.9, 0.8, 0.7),
)
ANALYSIS = Analysis(
    from_record({"id": "bread", "sentences": list(SENTENCES)}),
    None,
    (DOUGH, Entity.from_states("bread", ("-", "-", "-", "?")), Entity.from_states("oven", ("?",) * 4)),
    (FoundGap(2, 5, (Candidate("the dough", -0.1, 0.9),)),),
    (Contradiction((1, 2), Reason(2, "power", "unpowered", "powered"), 0.8),),
)


def report(tmp_path, predictions, *options):
    call("cgli", "report", predictions, *options, "-o", tmp_path / "page.html")
    return (tmp_path / "page.html").read_text()


def titles(page):
    return re.findall(r"<h1>(.*?)</h1>", page)


def test_the_page_in_a_browser(browser, tmp_path):
    report(tmp_path, write_jsonl(tmp_path / "a.jsonl", [ANALYSIS.to_json()]))
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "page.html").as_uri())

    def background(selector):
        return page.locator(selector).first.evaluate("element => getComputedStyle(element).backgroundColor")

    assert requested == [page.url]
    assert page.locator("img").count() == 0
    assert page.locator("tbody th").last.inner_text().startswith("3. Bake [the dough] for an hour.")
    for show in ("hover", "focus"):
        page.mouse.move(0, 0)
        plain = background("[data-evidence]")
        getattr(page.locator("td.move"), show)()
        assert background("[data-evidence]") != plain
    page.get_by_role("link", name="step 2").click()
    assert "Unplug" in page.locator(":target").inner_text()
    assert "somewhere" not in page.locator("table").inner_text()
    assert "Step 3: dough into bread." in page.locator("figcaption").inner_text()

    light = background(".cgli")
    page.emulate_media(color_scheme="dark")
    assert background(".cgli") != light
    page.emulate_media(media="print")
    assert background(".cgli") == light
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(media="screen")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_paragraphs_come_worst_first_with_their_errors(tmp_path):
    records = read_jsonl(DEV)
    records[2]["states"] = [["?"] * len(row) for row in records[2]["states"]]
    page = report(tmp_path, write_jsonl(tmp_path / "a.jsonl", records), "--gold", DEV)
    worst, *rest = page.split("<section")[1:]
    assert f"Paragraph {records[2]['para_id']}" in worst
    assert ["gold: " in section for section in (worst, *rest)] == [True] + [False] * len(rest)


def grid(states):
    return {
        "id": "1",
        "sentences": ["It falls.", "It rolls."],
        "entities": [{"name": "rain", "states": states}],
    }


@pytest.mark.parametrize(
    ("states", "gold", "marks"),
    [
        (["?", "leaves", "leaves"], ["?", "leaf", "leaf"], ["moved to leaf", "stays in leaf"]),
        (["?", "the hills", "the hills"], ["?", "hill", "hill"], []),
        (["barn", "yard", "barn"], ["barn", "barn", "barn"], ["stays in barn"] * 2),
    ],
    ids=["the scorer's stems differ", "they agree", "staying is not moving"],
)
def test_the_marks_agree_with_the_scorer(states, gold, marks, tmp_path):
    files = write_jsonl(tmp_path / "a.jsonl", [grid(states)]), write_jsonl(tmp_path / "b.jsonl", [grid(gold)])
    f1 = json.loads(call("cgli", "score", "propara", *files, "--json").stdout)["f1"]
    page = report(tmp_path, files[0], "--gold", files[1])
    assert (re.findall(r"≠ gold: (.*?)<", page), f1 == 1) == (marks, not marks)
    assert f"<dt>f1</dt><dd>{f1:.3f}</dd>" in page and "as the scorer compares" in page
    assert f"Overall: f1 {f1:.3f}" in call("cgli", "report", files[0], "--gold", files[1]).stdout


def test_a_wide_grid_keeps_its_headers_and_the_focus_in_sight(browser, tmp_path):
    def moving(name):
        entity = Entity.from_states(name, ("?", *(["tin", "pan"] * 15)))
        return replace(entity, spans=(Span(0, 19, 22),) * 31, confidence=(0.9,) * 30)

    entities = tuple(moving(f"dough number {number}") for number in range(12))
    analysis = Analysis(from_record({"id": "wide", "sentences": [SENTENCES[0]] * 30}), entities=entities)
    report(tmp_path, write_jsonl(tmp_path / "a.jsonl", [analysis.to_json()]))
    page = browser.new_page(viewport={"width": 1000, "height": 600})
    page.goto((tmp_path / "page.html").as_uri())
    is_in_sight = """element => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.left + 8, box.top + 8));
    }"""
    page.get_by_text("more →").wait_for()
    page.locator("td").last.focus()
    page.get_by_text("more →").wait_for(state="hidden")
    assert page.locator("thead th").last.evaluate(is_in_sight)
    for _ in range(11):
        page.keyboard.press("Shift+Tab")
        assert page.locator("td:focus").evaluate(is_in_sight)


@pytest.mark.parametrize(
    ("states", "reason", "shown"),
    [
        (
            ("?", "tin", "tin", "tin"),
            ("exist", "nonexistent", "existent"),
            ["gone, needed later", "used, but gone"],
        ),
        (("?", "?", "-", "?"), ("power", "unpowered", "powered"), ["left without power", "needed powered"]),
    ],
    ids=["gone", "still there"],
)
def test_the_grid_agrees_with_its_conflict(states, reason, shown, tmp_path):
    entities = (Entity.from_states("oven", states),)
    analysis = replace(
        ANALYSIS, entities=entities, conflicts=(Contradiction((1, 2), Reason(0, *reason), 0.8),)
    )
    table = call("cgli", "report", write_jsonl(tmp_path / "a.jsonl", [analysis.to_json()])).stdout
    assert re.findall(r"oven: (.*?) *│", table)[-2:] == shown


def test_a_doubtful_reference_is_marked(tmp_path):
    analysis = replace(ANALYSIS, implicit_references=(FoundGap(2, 5, (Candidate("the tin", -2, 0.2),)),))
    assert "[the tin?]" in report(tmp_path, write_jsonl(tmp_path / "a.jsonl", [analysis.to_json()]))


def test_a_name_that_is_not_in_the_text_gets_a_warning(tmp_path):
    (tmp_path / "a.txt").write_text("Boil the leeks.")
    options = [
        *TINY_OPTIONS,
        "--no-references",
        "--no-conflicts",
        "--entity",
        "leek",
        "--add-entity",
        "onoin",
    ]
    result = call("cgli", "analyze", tmp_path / "a.txt", *options)
    assert re.findall(r'"(\w+)" is not in the text', result.stderr) == ["onoin"]
    assert re.findall(r'Warning: "(\w+)" is tracked', result.stdout) == ["onoin"]


def test_stories_come_worst_first(tmp_path):
    gold = FIXTURES / "trip/dev.jsonl"
    examples = read_examples(gold)
    examples[1] = replace(examples[1], conflict=(0, 1))
    examples[3] = replace(examples[3], plausible_story=1 - examples[3].plausible_story)
    page = report(tmp_path, write_jsonl(tmp_path / "a.jsonl", map(to_json, examples)), "--gold", gold)
    assert titles(page)[:2] == [f"Example {examples[index].id}" for index in (3, 1)]
    assert page.count("the gold has its conflict here") == 2


def test_gaps_come_worst_first(tmp_path):
    lists = {"8": ["the beans"], "9": ["a", "it"], "10": ["the brush"]}
    path = write_jsonl(
        tmp_path / "a.jsonl", [{"id": key, "candidates": texts} for key, texts in lists.items()]
    )
    page = report(tmp_path, path, "--gold", FIXTURES / "implicit_references/dev.jsonl")
    assert titles(page) == ["Gap 10", "Gap 9", "Gap 8"]
    assert "which is candidate 2" in page


@pytest.mark.parametrize("path", sorted(ARCHIVES.glob("*.jsonl")), ids=lambda path: path.stem)
def test_stored_predictions_open(path, tmp_path):
    identifier = read_jsonl(path)[0]["id"]
    assert identifier in report(tmp_path, path)
    assert identifier in call("cgli", "report", path).stdout
