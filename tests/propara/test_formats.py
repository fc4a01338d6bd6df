import json
import os
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats import leaderboard, read_paragraphs
from cgli_allennlp.propara.formats.json_records import from_json, to_json
from cgli_allennlp.propara.types import Entity, Paragraph
from tests.support import paragraph

EXPECTED = Paragraph(
    "4",
    ('"Rain" falls, hard.', "It dries in the café."),
    (Entity.from_states("rain ; water", ("?", "hill", "-")),),
    "Why?",
)
GRID = {
    "para_id": "4",
    "prompt": "Why?",
    "sentence_texts": EXPECTED.sentences,
    "participants": ["rain ; water"],
    "states": [["?", " hill", "-"]],
}
TSV = (
    "\n4\tSID\tPARTICIPANTS\train ; water\n4\t\tPROMPT: Why?\t-=====\n4\tstate1\t\t?\n"
    '4\tevent1\t"Rain" falls, hard.\n4\tstate2\t\thill\n4\tevent2\tIt dries in the café.\n4\tstate3\t\t-\n'
)
CSV = TSV.replace('"Rain" falls, hard.', '"""Rain"" falls, hard."').replace("\t", ",").replace("\n", ",,\n")
ROWS = "4\t1\train ; water\tMOVE\t?\thill\n4\t2\train ; water\tDESTROY\thill\t-\n"

places = st.sampled_from(["-", "?", "lake", "the Hill", "湖"])
grids = st.integers(2, 6).flatmap(
    lambda size: st.lists(st.lists(places, min_size=size, max_size=size), min_size=1)
)


@pytest.mark.parametrize(
    "text", [json.dumps(GRID, ensure_ascii=False) + "\n", TSV, CSV], ids=["json", "tsv", "csv"]
)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_each_grid_format_however_it_is_saved(text, encoding, line_end, tmp_path):
    (tmp_path / "grid").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_paragraphs(tmp_path / "grid") == [EXPECTED]


@pytest.mark.parametrize("text", [json.dumps(GRID), TSV], ids=["json", "tsv"])
def test_a_pipe(text):
    reading, writing = os.pipe()
    os.write(writing, text.encode()), os.close(writing)
    assert read_paragraphs(f"/dev/fd/{reading}") == [EXPECTED]
    os.close(reading)


def test_a_leaderboard_folder(tmp_path):
    (tmp_path / "sentences.tsv").write_text(
        '4\t2\tIt dries in the café.\n4\t1\t"Rain" falls, hard.\n', "utf-8"
    )
    (tmp_path / "dummy-predictions.tsv").write_text("4\t1\train\tNONE\t\t\n4\t2\train\tNONE\t\t\n")
    assert read_paragraphs(tmp_path, need_text=True) == [
        Paragraph("4", EXPECTED.sentences, (Entity("rain"),))
    ]
    (tmp_path / "answers.tsv").write_text(ROWS)
    assert read_paragraphs(tmp_path, need_text=True) == [
        Paragraph("4", EXPECTED.sentences, EXPECTED.entities)
    ]


@given(grids)
def test_json_and_shuffled_leaderboard_rows_round_trip(tmp_path_factory, grid):
    original = paragraph({f"thing {index}": ",".join(row) for index, row in enumerate(grid)})
    assert from_json(json.loads(json.dumps(to_json(original)))) == original
    rows, path = list(leaderboard.to_rows([original])), tmp_path_factory.getbasetemp() / "rows.tsv"
    random.Random(0).shuffle(rows)
    path.write_text("\r\n".join(rows), "utf-8")
    assert set(read_paragraphs(path)[0].entities) == set(original.entities)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (
            "\n" + json.dumps(GRID | {"states": [["?", "-"]]}),
            'line 2: "rain ; water" has 2 states, but 2 sentences need 3',
        ),
        (json.dumps(GRID) + "\n{oops", "line 2: this is not JSON"),
        (json.dumps(GRID | {"format_version": 2}), "line 1: this release reads format_version 1, not 2"),
        (json.dumps(GRID | {"states": []}), 'line 1: "states" does not have 1 rows'),
        ('{"sentences": ["A."]}', 'line 1: "entities" is missing'),
        (TSV.replace("state2", "state5"), 'line 6: "state2" should come next'),
        (TSV.replace("\thill", "\t"), "line 6: this row needs 1 states"),
        (ROWS.replace("MOVE", "NONE"), "line 1: .* NONE needs two equal states"),
        (ROWS.replace("DESTROY", "EAT"), 'line 2: "EAT" is not an action'),
        (ROWS.replace("\t1\t", "\t3\t"), "has no row for step 1"),
        (ROWS + ROWS.splitlines()[0], "line 3: .* this step more than once"),
        (ROWS.replace("\t1\t", "\tone\t"), 'line 1: the step is "one"'),
        ("Rain falls.", "line 1: this row has 1 columns"),
    ],
)
def test_errors_give_file_line_and_cause(text, message, tmp_path):
    (tmp_path / "bad").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"^{re.escape(str(tmp_path))}/bad.*{message}"):
        read_paragraphs(tmp_path / "bad")


@given(st.sampled_from([json.dumps(GRID), json.dumps(to_json(EXPECTED)), TSV, CSV, ROWS]), st.data())
def test_damaged_files_are_read_or_refused_clearly(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start]
        + data.draw(st.text('\t\n",[]{}19-', max_size=3))
        + text[start + data.draw(st.integers(0, 9)) :]
    )
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_text(damaged, "utf-8")
    try:
        paragraphs = read_paragraphs(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(
            change.is_valid() for one in paragraphs for entity in one.entities for change in entity.changes
        )


@pytest.mark.parametrize(("split", "count"), [("train", 391), ("dev", 43), ("test", 54)])
def test_the_real_formats_agree(shared, split, count):
    data = shared / "data/propara"
    from_json_lines, from_table = (
        read_paragraphs(data / f"grids.v1.{split}.{kind}") for kind in ("json", "tsv")
    )
    assert len(from_table) == count and all(one.prompt for one in from_table)
    assert [(one.sentences, one.entities) for one in from_table] == [
        (one.sentences, one.entities) for one in from_json_lines
    ]
    board = read_paragraphs(data / "leaderboard" / split, need_text=True)
    assert {one.id: sorted(one.passage.entities) for one in board} == {
        one.id: sorted(one.passage.entities) for one in from_table
    }


def test_the_real_silver_file_and_spreadsheet(shared):
    silver = read_paragraphs(shared / "data/propara/silver.json")
    assert len(silver) == 877
    assert not any(
        state.startswith(" ") for one in silver for entity in one.entities for state in entity.states
    )
    assert len(read_paragraphs(shared / "data/propara/State_change_annotations.csv")) == 488


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_title_and_a_header_above_the_leaderboards_rows(separator, tmp_path, caplog):
    rows = [
        ["Run 2"],
        [],
        ["Paragraph", "Step", "Participant", "Action", "Before", "After"],
        ["1", "1.0", "crème", "move", "?", "café"],
    ]
    (tmp_path / "a.csv").write_text("\r\n".join(map(separator.join, rows)), "cp1252")
    (read,) = read_paragraphs(tmp_path / "a.csv")
    assert (read.entities[0].name, read.entities[0].states) == ("crème", ("?", "café"))
    assert "above line 4" in caplog.text
