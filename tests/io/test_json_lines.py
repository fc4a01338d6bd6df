"""An array, or indented objects, may stand for JSON Lines."""

import json
from itertools import chain, count, islice, repeat, starmap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import object_lines, parse_objects
from cgli_allennlp.io.limits import LINE_CHARACTERS
from cgli_allennlp.io.text_files import Line

RECORDS = st.lists(
    st.dictionaries(st.text("a]}"), st.lists(st.text("b,\n["), max_size=3), min_size=1), min_size=1
)


@given(RECORDS, st.sampled_from([None, 0, 2]), st.sampled_from(["\n", "\r\n"]))
def test_an_array_gives_its_objects_with_their_lines(records, indent, end):
    text = json.dumps(records, indent=indent)
    numbers, objects = zip(*parse_objects("a", text.replace("\n", end)), strict=True)
    assert list(objects) == records
    assert all(text.split("\n")[number - 1].lstrip("[ ").startswith("{") for number in numbers)


def test_an_array_is_streamed():
    numbers = count(1)
    lines = starmap(Line, zip(numbers, chain(["[\n"], repeat('{"a": 1},\n', 1000)), strict=False))
    assert [line.number for line in islice(object_lines("a", lines), 3)] == [2, 3, 4]
    assert next(numbers) < 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"a": 1},\n{"a":\n oops}\n]', "line 4: this is not JSON"),
        ('[\n{"a": 1}\n', "has no end"),
        ('{\n"a": [\n' + f'"{"x" * (LINE_CHARACTERS // 4)}",\n' * 9, "line 1: this object has over"),
    ],
    ids=["bad", "cut", "huge"],
)
def test_what_is_wrong_with_laid_out_json(text, message):
    with pytest.raises(InputError, match=message):
        list(parse_objects("a", text))
