"""The report of instructions, on graphs that are built by hand."""

import json
import re
from dataclasses import replace

import pytest

from cgli_allennlp import Analysis
from cgli_allennlp.analysis.finding import Severity
from cgli_allennlp.analysis.flow_grid import entity_names, grid_entities
from cgli_allennlp.analysis.kinds import DocumentKind
from cgli_allennlp.checks import Finding
from cgli_allennlp.documents.markup import without_markup
from cgli_allennlp.documents.reading import from_text
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import (
    Action,
    ActionKind,
    Flow,
    Instructions,
    Mention,
    MentionKind,
)
from cgli_allennlp.text.gaps import Candidate, FoundGap
from cgli_allennlp.text.spans import Span
from tests.support import FIXTURES, call, read_jsonl, run, write_jsonl

TEXT = """# Crumble

## Ingredients

- 200 g **flour**, sifted
- 100 g butter
- 4 apples
- 1 lemon

## Topping

3. Put the flour in a bowl. Add the butter.

## Filling

4. Stew the apples in a pan & <script src> stir.
5. Discard the peel.
6. Tip the topping over the apples. **Bake** at 180&deg;C until [golden](https://example.com/golden).
"""
GOLD = FIXTURES / "flow/dev.jsonl"


def crumble():
    document = from_text(TEXT)
    sentences = tuple(step.text for step in document.steps)

    def span(sentence, words):
        start = sentences[sentence].index(words)
        return Span(sentence, start, start + len(words))

    bowl, pan, kinds = span(0, "bowl"), span(2, "pan"), ActionKind
    actions = (
        Action(span(0, "Put"), (0,), (), (), kinds.MOVE, bowl, 0.9, 0.9),
        Action(span(1, "Add"), (1,), (0,), (), kinds.COMBINE, bowl, 0.9, 0.9),
        Action(span(2, "Stew"), (2,), (), (), kinds.CHANGE, pan, 0.9, 0.3),
        Action(span(3, "Discard"), (), (2,), (2,), kinds.DISCARD, None, 0.9, 0.9),
        Action(span(4, "Tip"), (), (1, 2), (), kinds.COMBINE, pan, 0.4, 0.9),
        Action(span(5, "Bake"), (), (4,), (), kinds.CHANGE, pan, 0.4, 0.9),
    )
    mentions = (
        Mention(span(0, "flour"), MentionKind.NEW, 0, (0,)),
        Mention(span(1, "butter"), MentionKind.NEW, 1, (1,)),
        Mention(span(2, "apples"), MentionKind.NEW, 2, (2,)),
        Mention(span(3, "peel"), MentionKind.KNOWN, 3),
        Mention(span(4, "topping"), MentionKind.RESULT, 4, result=1),
    )
    fillers = {(1, "Add"): "the flour", (5, "Bake"): "the crumble"}
    gaps = tuple(FoundGap(at[0], span(*at).end, (Candidate(words),)) for at, words in fillers.items())
    supplies = tuple(one.plain.text for one in document.supplies)
    flow = Flow(None, Instructions(sentences, supplies, document.title), actions, mentions, gaps)
    replay = Replay.of(flow)
    entities = grid_entities(flow, replay, entity_names(replay))
    return Analysis(document, DocumentKind.INSTRUCTIONS, entities, gaps, flow=flow, replay=replay)


def with_findings(analysis, in_json_lines=False):
    def finding(source, rule, severity, message):
        line = 1 if in_json_lines else source.line
        start = source.start if in_json_lines else None
        return Finding("", line, source.column, rule, severity, message, source_start=start)

    findings = (
        finding(analysis.supplies[3].source, "unused-supply", Severity.WARNING, "No step uses it."),
        finding(analysis.sources[5], "house-style", Severity.ERROR, "Give a <b>time</b>."),
    )
    return replace(analysis, findings=findings)


def stored(tmp_path, analysis):
    return write_jsonl(tmp_path / "a.jsonl", [analysis.to_json()])


def opened(browser, tmp_path, analysis):
    call("cgli", "report", stored(tmp_path, analysis), "-o", tmp_path / "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    return page


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def test_each_step_says_what_comes_in_and_where_it_goes(browser, tmp_path):
    page = opened(browser, tmp_path, crumble())
    assert texts(page.locator(".chart .row:not(.titles)")) == [
        "Topping",
        "3. Put the flour in a bowl. 200 g flour → bowl",
        "Add the butter. 100 g butter",
        "Filling",
        "4. Stew the apples in a pan & <script src> stir. 4 apples → pan doubtful",
        "5. Discard the peel. \u00d7 peel discarded",
        "6. Tip the topping over the apples. topping from step 3 apples from step 4 doubtful → pan",
        "Bake [the crumble] at 180°C until golden.",
    ]
    assert page.locator("script, img").count() == 0
    assert page.locator(".notice").inner_text().startswith("No findings")
    assert not page.locator(".grid").is_visible()
    page.get_by_text("What the verbs leave unsaid").press("Enter")
    assert texts(page.locator(".plain tr"))[1:] == ["step 3 Add the flour", "step 6 Bake the crumble"]


def test_a_mixture_keeps_its_rail_until_it_joins_another(browser, tmp_path):
    page = opened(browser, tmp_path, crumble())
    boxes = (dot.bounding_box() for dot in page.locator(".rails circle").all())
    flour, butter, apples, joined, baked = (round(box["x"] + box["width"] / 2) for box in boxes)
    assert flour == butter == joined == baked < apples
    assert page.locator(".rails .hollow").count() == 2
    for media, width in [("screen", 320), ("print", 700)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.get_by_text("→ bowl").is_visible()


@pytest.mark.parametrize("in_json_lines", [False, True], ids=["by position", "by source"])
def test_findings_are_at_their_steps_and_supplies(in_json_lines, browser, tmp_path):
    page = opened(browser, tmp_path, with_findings(crumble(), in_json_lines))
    assert "No findings" not in page.content()
    shown = []
    for link in page.locator(".listed a").all():
        link.press("Enter")
        shown += texts(page.locator(":target:focus"))
    assert shown == [
        "1 lemon Warning: No step uses it. unused-supply",
        "Bake [the crumble] at 180°C until golden. Error: Give a <b>time</b>. house-style",
    ]


def test_the_terminal_shows_the_same_in_80_columns(tmp_path):
    lines = run("cgli", "report", stored(tmp_path, with_findings(crumble())), env={"COLUMNS": "80"}).stdout
    assert max(map(len, lines.splitlines())) <= 80
    assert (
        "Filling 4. Stew the apples in a pan & <script src> stir. + 4 apples > pan? 5. Discard the peel. "
        "x peel 6. Tip the topping over the apples. < topping (step 3), apples (step 4)? > pan "
        "Bake [the crumble] at 180°C until golden. Error: Give a <b>time</b> (house-style)"
    ) in " ".join(lines.split())
    assert 'Warning: No step uses it (unused-supply, at "1 lemon")' in lines


@pytest.mark.parametrize(
    ("sentence", "verb", "is_shown"),
    [
        ("Bake for an hour.", "Bake", True),
        ("Stir gently, and wait.", "Stir", True),
        ("Add the flour.", "Add", False),
        ("Stir in the flour.", "Stir in", False),
        ("Stir in the flour.", "Stir", False),
        ("Mix together flour and salt.", "Mix", False),
        ("Bring stock to a boil.", "boil", False),
        ("Put it aside on a plate.", "Put it aside", False),
    ],
)
def test_only_a_missing_object_is_written_into_its_step(sentence, verb, is_shown, tmp_path):
    start = sentence.index(verb)
    record = {
        "sentences": [sentence],
        "actions": [{"sentence": 0, "start": start, "end": start + len(verb)}],
        "implicit_references": [
            {"sentence": 0, "offset": start + len(verb), "candidates": [{"text": "soup"}]}
        ],
    }
    assert (
        "[soup]" in call("cgli", "report", write_jsonl(tmp_path / "a.jsonl", [record])).stdout
    ) == is_shown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Seed 10<sup>6</sup> cells in H<sub>2</sub>O[^1].", "Seed 10⁶ cells in H2O."),
        (r"Cut *one* 2*3 cm [strip](a_(b).md) ![](x.png) \(or two\).", "Cut one 2*3 cm strip (or two)."),
        ("**", "**"),
    ],
)
def test_a_stored_step_loses_its_markup_and_nothing_else(written, shown):
    assert without_markup(written).text == shown


def wrong_tea():
    rice, tea = read_jsonl(GOLD)
    tea["actions"][2] |= {"supplies": [0, 1], "takes": [], "place": None}
    tea["implicit_references"] = [
        {"sentence": 1, "offset": 7, "candidates": [{"text": "the cup"}]},
        {"sentence": 2, "offset": 3, "candidates": [{"text": "the bag"}]},
    ]
    rice["implicit_references"].pop()
    return rice, tea


def test_errors_against_gold_agree_with_the_scorer_and_the_worst_comes_first(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", wrong_tea())
    call("cgli", "report", path, "--gold", GOLD, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text().replace("&#34;", '"')
    assert re.findall("<h1>(.*?)</h1>", page) == ["Tea", "Rice"]
    assert re.findall(r"<b>Wrong:</b> (.*?)\.\n", page) == [
        'gap after "Discard": "the cup", but the gold has none',
        "supplies: adds tea bag",
        "place of milk: unknown, but the gold has cup",
        'gap after "Add": "the bag", but the gold has "the tea"',
        'gap after "spoon": none, but the gold has "the rice"',
    ]
    scores = json.loads(call("cgli", "score", "flow", path, GOLD, "--json").stdout)
    assert dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page)) == {
        name: f"{value:.3f}" for name, value in scores.items()
    }
    assert "Wrong:" not in call("cgli", "report", GOLD, "--gold", GOLD).stdout


def test_an_analysis_is_compared_with_an_answer_key(tmp_path):
    analysis = crumble()
    key = {
        "sentences": analysis.sentences,
        "supplies": [one.text for one in analysis.supplies],
        "verbs": [action.span for action in analysis.flow.actions],
        "omitted": [{"verb": analysis.flow.actions[index].span, "fillers": []} for index in (1, 5)],
        "handled": [[None] * 6] * 3 + [[None] * 5 + [True]],
        "places": [["*"] * 6] * 4,
    }
    gold = write_jsonl(tmp_path / "gold.jsonl", [key])
    shown = call("cgli", "report", stored(tmp_path, analysis), "--gold", gold).stdout
    assert re.findall(r"Wrong: (.*?) *\n", shown) == ["supplies: misses lemon"]
    assert "steps_exact 0.000" in shown


def test_places_with_no_graph_are_shown_as_a_grid(tmp_path):
    supplies = [{"text": "rice", "steps": [0], "places": ["pot", "-"]}]
    record = {"task": "flow", "sentences": ["Boil it.", "Bin it."], "supplies": supplies}
    shown = call("cgli", "report", write_jsonl(tmp_path / "a.jsonl", [record])).stdout
    assert re.findall(r"rice: (.*?) *│", shown) == ["moved to pot", "gone"]


@pytest.mark.parametrize(
    ("sentence", "role", "words", "score", "shown"),
    [
        ("Stir in the sausage.", "goal", "the sauce", -0.1, "Stir in the sausage [into the sauce]."),
        (
            "Add the sausage, and wait.",
            "goal",
            "the mixture",
            -0.1,
            "Add the sausage [to the mixture from step 1], and",
        ),
        ("Simmer for an hour.", "object", "the sauce", -0.5, "Simmer [the sauce?] for an hour."),
        ("Simmer for an hour.", "object", "the sauce", -1.2, "Simmer for an hour."),
    ],
)
def test_a_filler_stands_where_its_role_belongs(sentence, role, words, score, shown, tmp_path):
    end, thing = sentence.index(" "), sentence.find("sausage")
    gap = {"sentence": 1, "offset": end + 1, "role": role, "result": 0}
    record = {
        "sentences": ["Make a sauce.", sentence],
        "actions": [
            {"sentence": 0, "start": 0, "end": 4},
            {"sentence": 1, "start": 0, "end": end, "takes": [0]},
        ],
        "mentions": [{"sentence": 1, "start": thing, "end": thing + 7, "kind": "new", "action": 1}]
        * (thing > 0),
        "implicit_references": [gap | {"candidates": [{"text": words, "score": score}]}],
    }
    assert shown in call("cgli", "report", write_jsonl(tmp_path / "a.jsonl", [record])).stdout
