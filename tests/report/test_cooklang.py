"""Cooklang, read back with cooklang-py."""

import re

import pytest
from cooklang_py import Recipe, Timing

from tests.support import ROOT, call

pytestmark = pytest.mark.usefixtures("bundled_analyzer")

TEXT = """# Cheese "toast"

## Ingredients

- 1½ cups plain flour, sifted
- 2 x 400 g tomatoes
- 50 g cheddar
- 2 eggs
- 1 tsp paprika

## Method

1. Beat 2 eggs with the flour in a bowl -- use setting #2 @home {slowly}.
2. Add the tomatoes and the cheese, and bake for 20 minutes or ~half that.

## Notes

It keeps for a day.
"""


def exported(text, tmp_path):
    (tmp_path / "a.md").write_text(text)
    call("cgli", "analyze", tmp_path / "a.md", "-o", tmp_path / "a.cook")
    return (tmp_path / "a.cook").read_text()


def test_each_ingredient_is_at_the_step_that_first_takes_it(tmp_path):
    recipe = Recipe(exported(TEXT, tmp_path))
    taken = [[(one.name, one._quantity) for one in step.ingredients] for step in recipe if step.ingredients]
    assert taken == [
        [("paprika", "1%tsp")],
        [("eggs", "2"), ("plain flour", "1 1/2%cups")],
        [("tomatoes", "800%gram"), ("cheddar", "50%g")],
    ]
    assert recipe.metadata["title"] == 'Cheese "toast"'
    assert [one.name for one in recipe.cookware][:1] == ["bowl"]
    assert [one._quantity for step in recipe for one in step if isinstance(one, Timing)] == ["20%minutes"]
    assert "-- use setting #2 @home {slowly}." in str(recipe) and "~half that" in str(recipe)


@pytest.mark.parametrize("text", [TEXT.replace("½", " 1/2"), (ROOT / "samples/traybake.md").read_text()])
def test_no_word_or_number_is_lost(text, tmp_path):
    words = set(re.findall(r"\w+", re.sub(r"(?m)^\d+\. ", "", text).lower()))
    assert words <= set(re.findall(r"\w+", exported(text, tmp_path).lower()))


def test_two_recipes_are_refused(tmp_path):
    result = call("cgli", "analyze", *[ROOT / "samples/bread.md"] * 2, "-o", tmp_path / "a.cook", status=2)
    assert "holds one recipe" in result.stderr and not (tmp_path / "a.cook").exists()
