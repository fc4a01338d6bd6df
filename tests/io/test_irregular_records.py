"""A few irregular records don't block a data set's file, and each is named."""

import json
from copy import deepcopy

import pytest

from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.trip.formats import read_examples
from tests.support import FIXTURES, read_jsonl, write_jsonl

STORY = {"example_id": "1", "sentences": ["A.", "B."], "states": [{"wet": [["cup", 4]]}, {}]}
STORIES = [
    STORY | {"plausible": True, "confl_sents": [], "breakpoint": -1},
    STORY | {"plausible": False, "confl_sents": [0], "breakpoint": 1},
]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"confl_sents": [[0]]}, '"confl_sents[0]" is [0]'),
        ({"breakpoint": None}, '"breakpoint" is missing'),
        ({"states": None}, '"states" is missing'),
        ({"states": [{"damp": []}]}, '"damp" is not one of'),
        ({"plausible": True}, '"b-1" and "b-1" are both plausible'),
    ],
)
def test_trips_pairs(change, cause, tmp_path, caplog):
    pairs = [{"example_id": name, "stories": deepcopy(STORIES)} for name in "abc"]
    pairs[1]["stories"][1] |= change
    path = tmp_path / "www.json"
    path.write_text(json.dumps([{"dev": pairs}]))
    assert [one.id for one in read_examples(path)] == ["a-1|a-1", "c-1|c-1"]
    assert f'pair "b" of dev: {cause}' in caplog.text and "1 of 3 pairs are left out" in caplog.text
    path.write_text(json.dumps([{"dev": pairs[1:2]}]))
    with pytest.raises(InputError, match='pair "b" of dev'):
        read_examples(path)


def test_trips_lines(tmp_path, caplog):
    records = read_jsonl(FIXTURES / "trip/dev.jsonl") * 3
    records[2] = records[2] | {"states": 7, "para_id": "odd"}
    assert len(read_examples(write_jsonl(tmp_path / "train.json", records))) == 11
    assert "line 3: " in caplog.text and 'story "odd"' in caplog.text


def test_a_row_with_the_wrong_number_of_cells_keeps_the_others_ids(tmp_path, caplog):
    rows = ["RevisedSentence\tReference", '"Shake it.\tit', "Stir\tit\twell.\tit", "Pour it.\tit"]
    (tmp_path / "data.tsv").write_text("\n".join(rows))
    assert [gap.id for gap in read_gaps(tmp_path / "data.tsv")] == ["0", "2"]
    assert "line 3: this row has 4 cells" in caplog.text and "1 of 3 rows are left out" in caplog.text
