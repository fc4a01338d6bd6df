"""An array, or indented objects, may stand for JSON Lines."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import parse_objects

RECORDS = st.lists(
    st.dictionaries(st.text("a]}"), st.lists(st.text("b,\n["), max_size=3), min_size=1), min_size=1
)


@given(RECORDS, st.sampled_from([None, 0, 2]), st.sampled_from(["\n", "\r\n"]))
def test_an_array_gives_its_objects_with_their_lines(records, indent, end):
    text = json.dumps(records, indent=indent)
    numbers, objects = zip(*parse_objects("a", text.replace("\n", end)), strict=True)
    assert list(objects) == records
    assert all(text.split("\n")[number - 1].lstrip("[ ").startswith("{") for number in numbers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"a": 1},\n{"a":\n oops}\n]', "line 4: this is not JSON"),
        ('[\n{"a": 1}\n', "has no end"),
    ],
    ids=["bad", "cut"],
)
def test_what_is_wrong_with_laid_out_json(text, message):
    with pytest.raises(InputError, match=message):
        list(parse_objects("a", text))
