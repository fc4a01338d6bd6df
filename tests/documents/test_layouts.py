"""The title, supplies and steps are found in text however it is laid out."""

import json
import runpy

import pytest

from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.reading import from_record, from_text, read_documents
from tests.documents.support import steps, words
from tests.support import FIXTURES, ROOT

EXPECTED = json.loads((FIXTURES / "documents/expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_fixture_gives_its_expected_reading(name):
    (document,) = read_documents(FIXTURES / "documents" / name)
    reading = {"title": document.title, "supplies": words(document.supplies), "steps": words(document.steps)}
    if "labels" in EXPECTED[name]:
        reading["labels"] = [step.source.label for step in document.steps]
    assert reading == {"title": ""} | EXPECTED[name]


def test_published_recipes_with_a_plain_layout_are_read_exactly(shared):
    count, wrong = runpy.run_path(ROOT / "benchmarks/reading.py")["misread"](
        shared / "data/documents/recipes"
    )
    assert count > 100
    assert wrong == []


@pytest.mark.parametrize(
    "text",
    [
        "Mix the flour. Bake it.",
        "1. Mix the flour.\r\n2) Bake it.\r\n",
        "1. Mix the flour. 2. Bake it.",
        "- [ ] Mix the flour.\n  * Bake it.",
        "\u2022 Mix the flour.\n\n\u2022\tBake it.",
        "Step 1: Mix the flour.\nStep 2: Bake it.",
        "    Mix the flour.\n    Bake it.",
        "Bread\n=====\n\nMix the flour.\n\n---\n\nBake it.",
        "# Bread\n\n    1. Mix the flour.\n    2. Bake it.",
        "# Bread\n\nMix the flour.\n```\nBake it.",
        "# Bread\n\n---\nMix the flour.\n---\nBake it.",
        "# Bread\n\n## Overview\n\nMix the flour. Bake it.",
        "---\ntitle: Bread\n---\n# Bread\n\nIngredients:\n2 cups flour\nsalt\n\n"
        "Method\na. Mix the flour.\nb. Bake it.",
        "Bread\n\nIngredients: flour, salt\n\nMix the flour.\n```\nls -l\n```\nBake it.",
        "# Bread\n## Combine ingredients\nMix the flour.\n## Method\nBake it.",
        "Bread\nServes 4\nPreparation: 10 minutes\nMethod: Mix the flour. Bake it.",
        "1. Mix the flour.\n\nTip: sift it, or else\nadd water.\n\n2. Bake it.\n\nThis was my aunt's recipe.",
        "## Method\n1. Mix the flour.\n\n### Warning\n\nThe oven is hot.\n\n2. Bake it.",
        "# Bread\n## Ingredients\n- flour\n## Mixing\nMix the flour.\n## Baking\nBake it.\n## Tips\nEat it.",
        "Mix the flour.\n```\n~~~\nEat it.\n```\n````\n```\nEat it.\n```\n````\n\n    rm -r it\n\nBake it.",
        '+++\ntitle = "Bread"\n+++\n'
        'Mix the [flour](a_(b) "Eat. It").[^1] Bake [it][i].\n\n[i]: /i\n[^1]: Eat it.',
        "# Bread\n\nMix the flour.\n\n<details>\n<summary>More</summary>\n\nBake it.\n\n</details>",
    ],
)
def test_layouts_give_the_same_steps(text):
    assert words(from_text(text).steps) == ["Mix the flour.", "Bake it."]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Add 2 tbsp. of oil (approx. 30 ml).", "Heat to 350 F.", "Wait 1.5 hours."],
        ['Say "stop."', '"Go" is next.'],
        ["E. coli grows overnight.", "-5 degrees is too cold."],
        ["Pour the batter into the\ntin.", "Bake."],
        ["Wait for approx.\n5 min.", "Samples will settle."],
        ["mix the flour.", "zest the lemon."],
        ["Mix the flour", "Bake it"],
    ],
)
def test_sentences_end_where_people_end_them(sentences):
    assert from_text("\n".join(sentences)).texts(Kind.STEP) == sentences


@pytest.mark.parametrize(
    ("text", "supplies", "expected"),
    [
        (
            "2 eggs\n1.5 Cups milk\nsalt\n\nBeat the eggs.",
            ["2 eggs", "1.5 Cups milk", "salt"],
            ["Beat the eggs."],
        ),
        (
            "Tools: pan (wide, flat), lid, and a cup. Heat it.",
            ["pan (wide, flat)", "lid", "a cup"],
            ["Heat it."],
        ),
        ("- 2 leeks\n- salt\n\n1. Chop them.", ["2 leeks", "salt"], ["1 Chop them."]),
        ("1. The sea is heated.\n\nThe rain falls.", [], ["1 The sea is heated.", "The rain falls."]),
        (
            "## Steps\n### Legal requirements\n1. Gain a degree.\n## Related pages\n- Make tea",
            [],
            ["1 Gain a degree."],
        ),
        (
            "Ingredients\n1. bread\n2. jam\nSteps\n1\nCut it.\n2\nEat it.",
            ["bread", "jam"],
            ["1 Cut it.", "2 Eat it."],
        ),
        (
            "## Ingredients\n- Sauce\n  - 2 leeks\n- For the top:\n  - salt\n\nIt is all baked.",
            ["2 leeks", "salt"],
            ["It is all baked."],
        ),
        (
            "# Tea\nHeat it to 80&deg;C and add\n2 bags of strong black\nAssam tea.",
            [],
            ["Heat it to 80°C and add 2 bags of strong black Assam tea."],
        ),
        (
            "# Tea\n1. Boil it.\n1. Brew it:\n   1. Add tea.\n   - Wait.",
            [],
            ["1 Boil it.", "2 Brew it:", "2.1 Add tea.", "2 Wait."],
        ),
        (
            "| Step | Action | Time |\n|---|---|---|\n| 1. | Add a \\| b. | 5 min |\n| 2. | Mix. | |",
            [],
            ["1 Add a | b.", "2 Mix."],
        ),
        (
            "1. Make the mix.\n\n| Reagent | Volume |\n|---|---|\n| water | 5 µl |\n\n2. Spin it.",
            [],
            ["1 Make the mix.", "2 Spin it."],
        ),
        (
            "Plasmids\n\n1. Purpose\nThis isolates them.\n\n2. Materials\n2.1 Reagents\n- 0.5 M EDTA\n\n"
            "3. Procedure\n3.1 DNA lysis\n3.1.1 Add 5 µl of\n      Buffer P1.\nNOTE: Do not vortex.\n"
            "    a) Wait.\n\n4. References\n1. Smith, J. Cloning.",
            ["0.5 M EDTA"],
            ["3.1.1 Add 5 µl of Buffer P1.", "3.1.1a Wait."],
        ),
    ],
    ids=[
        "unheaded",
        "inline",
        "bullets",
        "process",
        "part names",
        "numbers",
        "nested",
        "wrapped",
        "sub-steps",
        "step table",
        "mix table",
        "protocol",
    ],
)
def test_supplies_and_labels(text, supplies, expected):
    document = from_text(text)
    assert (words(document.supplies), steps(document)) == (supplies, expected)


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("# Soup\n1. Chop it.\n# Tea\n1. Boil it.", [0, 1]),
        ("# Breads\n## Loaf\n1. Bake it.\n2. Cool it.\n## Rolls\n1. Shape them.", [0, 0, 1]),
        ("# Desk\n## Legs\n1. Cut them.\n## Top\n2. Sand it.", [0, 0]),
        ("# Soup\n## Method 1\n1. Chop it.\n## Method 2\n1. Blend it.", [0, 1]),
        (
            "Soup\n\nIngredients\na leek\n\nMethod\nChop it.\n\n"
            "Roast leeks\n\nIngredients\n2 leeks\n\nRoast them.",
            [0, 0, 1, 1],
        ),
        (
            "# Book\n## Soup\nTry this soup today.\n### Ingredients\n- a leek\n\n1. Chop it.\n"
            "## Tea\nTry this tea today.\n### Ingredients\n- tea\n\n1. Brew it.",
            [0, 0, 1, 1],
        ),
        ("# Pie\n## Ingredients\n- flour\n# Crust\n1. Mix it.\n# Filling\n1. Fill it.", [0, 0, 0]),
        (
            "# Pie\n## Ingredients\n- flour\n\n1. Mix it.\n"
            "## For the sauce\n### Ingredients\n- milk\n\n1. Boil it.",
            [0, 0, 0, 0],
        ),
        ("# Pie\n1. Mix it.\n## Video\n## Tools\n- a bowl\n## Tips\nKeep it cool all day.", [0, 0]),
    ],
    ids=[
        "titles",
        "counted anew",
        "counted on",
        "methods",
        "plain text",
        "book",
        "shared list",
        "part",
        "tools last",
    ],
)
def test_each_procedure_has_its_own_section(text, sections):
    parts = [part for part in from_text(text).parts if part.kind in (Kind.SUPPLY, Kind.STEP)]
    assert [part.source.section for part in parts] == sections


def test_a_markdown_item_goes_on_without_indentation():
    assert steps(from_text("# Pasta\n1. Add grated\nParmesan\n2. Eat")) == ["1 Add grated Parmesan", "2 Eat"]


def test_a_no_break_space_may_follow_a_marker():
    assert steps(from_text("# Tea\n1. Boil it.\n2.\u00a0Pour it.")) == ["1 Boil it.", "2 Pour it."]


def test_given_sentences_and_supplies_stand_as_they_are():
    sentences = ["Ingredients", "1. Mix. Bake", "and **cool**."]
    document = from_record({"sentences": sentences, "supplies": ["Mix the eggs."]})
    assert (document.texts(Kind.STEP), document.texts(Kind.SUPPLY)) == (sentences, ["Mix the eggs."])
    assert all(document.text[part.source.start : part.source.end] == part.text for part in document.parts)
    assert words(from_record({"text": "Beat them.", "supplies": ["2 eggs"]}).supplies) == ["2 eggs"]
