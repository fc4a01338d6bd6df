"""pydantic's errors reach the user as a place, a cause and a fix."""

import re
from typing import Annotated

import pytest
from pydantic import ConfigDict, Field

from cgli_allennlp.io.records import Record
from cgli_allennlp.io.shapes import UNLESS_EMPTY, WHOLE, Shape, ShapeError, Strings, dump, or_only, parse
from cgli_allennlp.text.gaps import Candidate, FoundGap, Role
from cgli_allennlp.text.spans import Span


class Settings(Shape):
    model_config = ConfigDict(extra="forbid")

    select: Annotated[Strings, Field(examples=[["wrong-state"]])] = ()
    roles: dict[str, Role] = Field(default_factory=dict, alias="per-verb")


class Sample(Record):
    sentences: Strings
    title: Annotated[str, UNLESS_EMPTY] = ""
    top_k: Annotated[int, Field(ge=1, le=9), WHOLE] = 1
    span: Span | None = None
    candidates: tuple[Annotated[Candidate, or_only("text", Candidate)], ...] = ()
    settings: Settings | None = None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sentences": None}, '"sentences" is missing. Add it, as a list of strings.'),
        ({"sentences": "A."}, '"sentences" is "A.". Write a list of strings.'),
        ({"sentences": None, "sentence_texts": ["A.", 2]}, '"sentence_texts[1]" is 2. Write a string, in'),
        ({"sentences": ["\ud800"]}, '"sentences[0]" has half of a surrogate pair.'),
        ({"top_k": True}, '"top_k" is true. Write a whole number from 1 to 9.'),
        ({"top_k": 10}, '"top_k" is 10. Write a whole number from 1 to 9.'),
        ({"id": float("nan")}, '"id" is NaN. Write a string, in quotes or a finite number.'),
        ({"span": [1, 2]}, '"span" is malformed. Write a list of 3 whole numbers.'),
        ({"candidates": [3]}, '"candidates[0]" is 3. Write a string, in quotes or an object, in {braces}.'),
        ({"candidates": ["a", " "]}, '"candidates[1].text": a candidate is blank.'),
        ({"candidates": [{"text": "\ud800"}]}, '"candidates[0].text" has half of a surrogate pair.'),
        (
            {"candidates": [{"text": "a", "score": "1"}]},
            '"candidates[0].score" is "1". Write a finite number.',
        ),
        ({"settings": {"selct": []}}, '"settings" can have no key "selct". Choose from: select, per-verb.'),
        (
            {"settings": {"select": 1}},
            '"settings.select" is 1. Write a list of strings, such as ["wrong-state"].',
        ),
        (
            {"settings": {"per-verb": {"mix": "x"}}},
            '"settings.per-verb.mix" is "x". Write one of: object, goal.',
        ),
        ({"format_version": 2, "top_k": "new"}, "this release reads format_version 1, not 2."),
    ],
)
def test_messages(change, message):
    with pytest.raises(ShapeError, match=f"^{re.escape(message)}"):
        parse(Sample, {"sentences": ["A."]} | change)


def test_nulls_other_names_and_numbers_from_tables():
    given = {"para_id": 7, "sentence_texts": ["A."], "title": None, "top_k": "2.0", "candidates": ["it"]}
    assert dump(parse(Sample, given)) == {
        "format_version": 1,
        "id": 7,
        "sentences": ["A."],
        "top_k": 2,
        "span": None,
        "candidates": [{"text": "it", "score": None, "plausibility": None}],
        "settings": None,
    }


def test_a_dataclass_is_a_shape():
    gap = FoundGap(0, 4, (Candidate("it", -1.0),), ("it", "them"), Role.GOAL, 2)
    assert dump(gap)["ambiguous"] and dump(gap)["role"] == "goal"
    assert parse(FoundGap, dump(gap)) == gap
