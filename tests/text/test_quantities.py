import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.text.quantities.quantity import find_quantities
from cgli_allennlp.text.quantities.supply_line import read_supply


@pytest.mark.parametrize(
    ("line", "name", "amount", "unit"),
    [
        ("1 1/2 cups plain flour, sifted", "plain flour", 1.5, "cup"),
        ("2 x 400 g tomatoes", "tomatoes", 800, "gram"),
        ("2-3 tbsp honey", "honey", 2, "tablespoon"),
        ("Paprika, 2 Tsp", "Paprika", 2, "teaspoon"),
        ("500 µl lysis buffer", "lysis buffer", 500, "microlitre"),
        ("1 lb 8 oz mince", "mince", 1.5, "pound"),
        ("3 large eggs", "eggs", 3, None),
        ("Chloroform:isoamyl alcohol 24:1", "Chloroform:isoamyl alcohol 24:1", None, None),
        ("salt to taste", "salt", None, None),
    ],
)
def test_a_line_of_supplies(line, name, amount, unit):
    read = read_supply(line)
    assert (read.name, read.amount, read.unit) == (name, amount, unit)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Store at -20 °C for 1 hour 30 minutes.", ["-20 °C", "1.5 h"]),
        ("Bake at 350F for 10 to 12 mins.", ["350 °F", "10 to 12 min"]),
        ("Spin at 12,000 rpm.", ["12000 rpm"]),
    ],
)
def test_the_quantities_of_a_step(text, shown):
    assert list(map(str, find_quantities(text))) == shown


PIECES = [
    *"0123/.,-x() ½°",
    " g",
    " cups",
    "C",
    " to ",
    "half",
    " a ",
    "İ",
    "²",
    "٣",
    " flour",
    " min",
    " and a half",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_in_order_and_alike_in_capitals(text):
    found = find_quantities(text)
    ends = [end for one in found for end in (one.start, one.end)]
    assert ends == sorted(ends) and all(0 <= end <= len(text) for end in ends)
    assert found == find_quantities(text.upper())
    assert read_supply(text).amount == read_supply(text.upper()).amount
