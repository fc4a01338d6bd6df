import pytest

from cgli_allennlp.text.imperatives import is_imperative

CASES = pytest.mark.parametrize("case", [str, str.upper, str.lower, str.title])


@CASES
@pytest.mark.parametrize(
    "line",
    [
        "Spatchcock the chicken",
        "Sonicate for 5 min.",
        "Deburr each edge.",
        "Then gently fold it in",
        "In a bowl, beat the eggs",
        "Optional: add bacon.",
        "Heat oil in a pan.",
        "Don't stir",
        "Mix well",
    ],
)
def test_an_instruction_needs_no_listed_verb(line, case):
    assert is_imperative(case(line))


@CASES
@pytest.mark.parametrize(
    "line",
    [
        "Butter",
        "Olive oil",
        "Water evaporates.",
        "The ice melts.",
        "2 eggs",
        "Glaze: 2 eggs",
        "",
        "Tom left.",
    ],
)
def test_names_and_statements_are_no_instructions(line, case):
    assert not is_imperative(case(line))
