"""A list of quantities is a list of supplies wherever it stands, and other lists are not."""

import json

import pytest

from cgli_allennlp.documents.reading import from_record, from_text
from tests.documents.support import read, steps, words

STEPS = "1. Rinse the rice.\n2. Boil it in the stock."
BOTH = ["200 g rice", "1 l stock"]
LIST = "- 200 g rice\n- 1 l stock"
HTML_LIST = "<ul><li>200 g rice<li>1 l stock</ul>"
HTML_STEPS = "<ol><li>Rinse the rice.<li>Boil it in the stock.</ol>"
DATA = json.dumps({"@type": "Recipe", "name": "Pilaf", "step": ["Rinse the rice.", "Boil it in the stock."]})


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "text",
    [
        f"# Pilaf\n\nMy aunt made this.\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n{STEPS}\n\n{LIST}",
        f"# Pilaf\n\n## Gather\n\n{LIST}\n\n## Method\n\n{STEPS}",
        f"# Pilaf\n\n## Method\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n## Method\n\n{STEPS}\n\n## From the cupboard\n\n{LIST}",
        f"# Pilaf\n\n## Ingredient checklist\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n*quick*\n\n**4 portions**\n\n---\n\n* *200 g* rice\n\n* *1 l* stock\n\n---\n\n{STEPS}",
        f"# Pilaf\n\n1. 200 g rice\n2. 1 l stock\n\n{STEPS}",
        f"Pilaf\n\n1) 200 g rice\n2) 1 l stock\n{STEPS}",
        f"Pilaf\nServes 4\n200 g rice\n1 l stock\n\n{STEPS}",
        f"Pilaf\n\nA dish for cold days.\n\n200 g rice\n1 l stock\n\n{STEPS}",
        f"Pilaf\n\n200 g rice\n\n1 l stock\n\n{STEPS}",
        f"# Pilaf\n\nYou need these things:\n200 g rice\n1 l stock\n\n{STEPS}",
        f"# Pilaf\n\n## Ingredients\n\n\t200 g rice\n\t1 l stock\n\n## Method\n\n{STEPS}",
        f"# Pilaf\n\n    200 g rice\n    1 l stock\n\n{STEPS}",
        f"# Pilaf\n\n| 200 g rice | 1 l stock |\n|---|---|\n\n{STEPS}",
        f"# Pilaf\n\n| Dry | Wet |\n|---|---|\n| 200 g rice | 1 l stock |\n\n{STEPS}",
        f"# Pilaf\n\n- [Method](#method)\n- [Notes](#notes)\n\n{LIST}\n\n## Method\n\n{STEPS}",
        f"# Pilaf\n\n1. [Parts](#a)\n2. [Assembly](#b)\n\n## Parts\n\n{LIST}\n\n## Assembly\n\n{STEPS}",
        f"# Pilaf\n\n## Parts\n\n- [Grains](#a)\n- [Liquids](#b)\n\n### Grains\n\n{LIST}\n\n{STEPS}",
        f"Pilaf\n\n1. Materials\n2. Procedure\n\n1. Materials\n{LIST}\n\n2. Procedure\n{STEPS}",
        f"Pilaf\n\n1 Parts ....... 2\n2 Cooking ....... 3\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n- [10 best pies](/a)\n- [5 quick soups](/b)\n\nA good dish.\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n- 30 minutes\n- 4 servings\n\n## Ingredients\n\n{LIST}\n\n{STEPS}",
        f"# Pilaf\n\n{LIST}\n\n{STEPS}\n\n## Per serving\n\n- 300 kcal\n- 9 g protein\n- 2 g fat",
        f"# Pilaf\n\n## Ingredients\n\n{LIST}\n\n[Back to top](#top)\n\n## Method\n\n{STEPS}",
        "Pilaf\n\nIngredients\n200 g rice\n1 l stock\n\nMethod\n1 Rinse the rice.\n2 Boil it in the stock.",
        "Pilaf\n\n200 g rice\n1 l stock\n\n1 - Rinse the rice.\n\n2 - Boil it in the stock.",
        "Pilaf\n\n🍚 200 g rice\n🥣 1 l stock\n\n① Rinse the rice.\n② Boil it in the stock.",
    ],
)
def test_layouts_give_the_same_reading_in_any_case(text, case):
    document = from_text(case(text))
    assert document.title == case("Pilaf")
    assert words(document.supplies) == list(map(case, BOTH))
    assert steps(document) == [case("1 Rinse the rice."), case("2 Boil it in the stock.")]


@pytest.mark.parametrize(
    "page",
    [
        f"<aside><h3>What you need</h3>{HTML_LIST}<h3>Popular</h3><ul><li>3 pies</ul></aside>{HTML_STEPS}",
        f"<aside><p><b>Ingredients</b></p>{HTML_LIST}</aside><aside><ul><li>3 pies</ul></aside>{HTML_STEPS}",
        f"<div><h2>Ingredients</h2><h3>Base</h3>{HTML_LIST}</div><main>{HTML_STEPS}</main>",
        f"<ul><li><a href=/a>12 soups</a><li><a href=/b>9 pies</a></ul><p>Good.</p>{HTML_LIST}{HTML_STEPS}",
        f"<p>200 g rice<p>1 l stock{HTML_STEPS}",
        f'<script type="application/ld+json">{DATA}</script>{HTML_LIST}{HTML_STEPS}',
        f'<script type="application/ld+json">{DATA}</script><aside><h2>Ingredients</h2>{HTML_LIST}</aside>',
    ],
)
def test_a_page_gives_its_supplies(page, tmp_path):
    document = read(tmp_path, "a.html", f"<h1>Pilaf</h1>{page}")
    assert (words(document.supplies), steps(document)) == (
        BOTH,
        ["1 Rinse the rice.", "2 Boil it in the stock."],
    )


@pytest.mark.parametrize(
    ("listed", "supplies"),
    [
        ("- Flour, 200 g\n- Salt\n- Eggs: 2", ["Flour, 200 g", "Salt", "Eggs: 2"]),
        ("- M3 screw x4\n- Fan x1", ["M3 screw x4", "Fan x1"]),
        ("- ½ cup milk\n- a pinch of salt\n- two eggs", ["½ cup milk", "a pinch of salt", "two eggs"]),
        ("## List of reagents\n- Ethanol\n- Dry ice", ["Ethanol", "Dry ice"]),
        ("## Sauce ingredients\n- Cream\n- Dill", ["Cream", "Dill"]),
        ("## Part list\n- Bolt\n- Nut", ["Bolt", "Nut"]),
        ("**Tools**\n\n    saw\n    drill", ["saw", "drill"]),
        ("## Parts\n- [Fan](https://a.example)\n- [Duct](https://b.example)", ["Fan", "Duct"]),
        ("Ingredients\n1 onion\n2 carrots\n3 potatoes", ["1 onion", "2 carrots", "3 potatoes"]),
        ("Ingredients\n2 eggs\nGround cinnamon\nPuff pastry", ["2 eggs", "Ground cinnamon", "Puff pastry"]),
        ("| flour | 125 g |\n|---|---|\n| eggs | 2 |\n| butter | 5 g |", ["flour", "eggs", "butter"]),
        ("| 5 g | salt | 2 | eggs |\n|-|-|-|-|\n| 1 l | milk | 4 | figs |", ["salt", "eggs", "milk", "figs"]),
        ("| Part | Qty | Part | Qty |\n|-|-|-|-|\n| bolt | 4 | nut | 4 |", ["bolt", "nut"]),
        ("| Part | Material |\n|-|-|\n| bolt | steel |", ["bolt"]),
        ("| Cut | Time |\n|-|-|\n| wing | 20 min |\n| leg | 40 min |", []),
        ("- 95 °C for 30 s\n- 55 °C for 30 s", []),
    ],
)
def test_other_lists(listed, supplies):
    document = from_text(f"# Thing\n\nIt is easy.\n\n{listed}\n\n{STEPS}")
    assert (words(document.supplies), len(document.steps)) == (supplies, 2)


@pytest.mark.parametrize(
    "text",
    [
        "# Soup\n\nFry in a pot:\n\n- 1 onion\n- oil\n\nPour in:\n\n- 1 l stock\n\nBlend the soup.",
        "# Soup\n\n1. Fry in a pot:\n   - 1 onion\n   - oil\n2. Pour in:\n   - 1 l stock\n3. Blend the soup.",
        "Soup\n\nMethod\nFry in a pot:\n* 1 onion\n* oil\nPour in:\n* 1 l stock\nBlend the soup.",
    ],
)
def test_a_step_takes_what_is_listed_under_it(text):
    document = from_text(text)
    assert words(document.steps) == ["Fry in a pot:", "Pour in:", "Blend the soup."]
    assert [(one.text, one.group, one.taken_by) for one in document.supplies] == [
        ("1 onion", "Fry in a pot:", 0),
        ("oil", "Fry in a pot:", 0),
        ("1 l stock", "Pour in:", 1),
    ]


def test_a_step_that_lists_supplies_again_adds_none():
    document = from_text(
        f"## Ingredients\n{LIST}\n## Method\n1. Put in a pot:\n   - 100 g rice\n   - 1 l stock"
    )
    assert (words(document.supplies), steps(document)) == (BOTH, ["1 Put in a pot: 100 g rice 1 l stock"])


def test_each_component_may_have_its_own_table():
    part = "## {0}\n\n| Amount | Ingredient |\n|-|-|\n| 5 g | {1} |\n\n1. Sift the {1}.\n\n"
    document = from_text("# Pie\n" + part.format("Crust", "flour") + part.format("Top", "sugar"))
    assert [(one.text, one.amount, one.group, one.source.section) for one in document.supplies] == [
        ("flour", "5 g", "Crust", 0),
        ("sugar", "5 g", "Top", 0),
    ]


def test_supplies_know_their_group_and_whether_they_are_tools():
    document = from_text(
        "# Cake\n## Ingredients\n- flour\n- Spices:\n  - mace\n- milk\n### For the glaze\n- sugar\n"
        "## Tools\n- whisk\n## Tools and materials\n- string\n## Method\n1. Mix them."
    )
    assert [(one.text, one.group, one.is_equipment) for one in document.supplies] == [
        ("flour", "", False),
        ("mace", "Spices", False),
        ("milk", "", False),
        ("sugar", "For the glaze", False),
        ("whisk", "", True),
        ("string", "", False),
    ]


def test_schema_org_supplies_in_nested_lists():
    inner = {"name": "Base", "itemListElement": [{"item": {"name": "rice", "requiredQuantity": 2}}]}
    record = {
        "@type": "HowTo",
        "supply": [{"itemListElement": [inner, "salt"]}],
        "tool": "pot",
        "step": "Boil.",
    }
    assert [(one.text, one.group, one.amount, one.is_equipment) for one in from_record(record).supplies] == [
        ("rice", "Base", "2", False),
        ("salt", "", "", False),
        ("pot", "", "", True),
    ]


def test_a_record_may_call_its_supplies_otherwise():
    document = from_record({"text": "Boil it.", "ingredients": ["rice"], "tools": ["pot"], "parts": {"a": 1}})
    assert [(one.text, one.is_equipment) for one in document.supplies] == [("rice", False), ("pot", True)]
    assert [one.message for one in document.unread] == [
        '"parts" is not read, because it is not a list of strings.'
    ]
