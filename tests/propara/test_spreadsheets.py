"""Labels in spreadsheets: reading both layouts, and `cgli export`'s round trip."""

import csv
import datetime
import io
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.tables.spreadsheets import spreadsheet_bytes
from cgli_allennlp.propara.formats import change_table, entity_table, read_paragraphs
from cgli_allennlp.propara.types import Entity, Paragraph
from tests.support import ARCHIVES, DEV, FIXTURES, call, predict, read_jsonl, write_jsonl

TABLES = FIXTURES / "tables"
ROWS = "id,step,sentence,entity,before,after\np,1,Fill it.,tea,-,pot\np,2,Pour it.,tea,pot,cup\n"
COLUMNS = "sentence,tea\n,-\nFill it.,pot\nPour it.,cup\n"
AWKWARD = [
    *("=1+1", "-5 C", "+x", "@a", "007", "1-2", "3/4", "SEPT2", "1e5", "TRUE", "#NAME?", "'tis", "'=a", "''"),
    *(
        "none",
        '"none"',
        "\u2013",
        "a,b;c",
        'say "hi"',
        "a\tb\nc",
        "a\r\nb\x07",
        "_x000D_",
        "Sentence",
        "after",
    ),
    *("id", "notes", "湖", "pot"),
]


def read(text, folder):
    (folder / "labels.csv").write_text(text, "utf-8")
    return read_paragraphs(folder / "labels.csv")


def grid(paragraph):
    return {entity.name: ",".join(entity.states) for entity in paragraph.entities}


def test_each_layout_and_kind_of_file_gives_the_same_labels():
    rows, workbook, (columns,) = (
        read_paragraphs(TABLES / name, need_text=True)
        for name in ("row-per-change.csv", "row-per-change.xlsx", "column-per-entity.csv")
    )
    assert rows == workbook and [one.id for one in rows] == ["p1", "p2", "p3", "p4"]
    assert grid(columns) == {"serum": "?,tube,-,-", "pellet": "-,-,tube,dish"}
    assert replace(columns, id="p1") == rows[0]


@pytest.mark.parametrize("name", ["en-dash.csv", "tab-in-cell.csv", "line-break-in-cell.tsv"])
def test_grids_as_spreadsheets_save_them(name, caplog):
    (paragraph,) = read_paragraphs(TABLES / name)
    assert grid(paragraph) == {"water": "?,kettle,-,-", "steam": "-,-,kettle,ceiling"}
    assert paragraph.sentences[0].split() == ["Water", "is", "poured", "into", "a", "kettle."]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("error-cell.csv", r'line 9: "#NAME\?" is a spreadsheet\'s error'),
        ("unquoted-comma.csv", "line 4: the text goes on in another cell.* comma"),
        ("header-typo.csv", 'line 1: this header has "SID, Participant"'),
    ],
)
def test_damaged_grids_are_refused_with_the_cause(name, message):
    with pytest.raises(InputError, match=message):
        read_paragraphs(TABLES / name)


@pytest.mark.parametrize("text", [ROWS, COLUMNS], ids=["rows", "columns"])
@pytest.mark.parametrize(
    ("word", "state", "is_told"),
    [
        *((dash, "-", False) for dash in ("\u2014", "\u2212", "--")),
        ("None", "-", True),
        ("(unknown)", "?", True),
        ("n/a", "n/a", True),
        ('"""none"""', "none", False),
    ],
)
def test_words_for_states(text, word, state, is_told, tmp_path, caplog):
    assert grid(read(text.replace("cup", word), tmp_path)[0]) == {"tea": f"-,pot,{state}"}
    assert (word in caplog.text) == is_told


def test_rows_may_list_only_the_changes_in_any_order(tmp_path):
    text = (
        "My labels\n\nParticipant;To;From;Step no.;Paragraph ID;Text;Checked by\n"
        "tea;cup;;3;p;Pour it, slowly.;me\n;;;2;;Wait.\ntea;pot;-;1;;Fill it.\nleaf;-;?;;;\n"
    )
    (paragraph,) = read(text, tmp_path)
    assert paragraph.sentences == ("Fill it.", "Wait.", "Pour it, slowly.")
    assert grid(paragraph) == {"tea": "-,pot,pot,cup", "leaf": "?,-,-,-"}


def test_cells_that_look_the_same_are_the_same(tmp_path):
    text = ROWS.replace("tea,-", "the\u0301,-").replace("tea", "thé") + "p,2,Pour\u00a0it.,leaf,?,-"
    assert [entity.states for entity in read(text, tmp_path)[0].entities] == [
        ("-", "pot", "cup"),
        ("?", "?", "-"),
    ]


def test_procedures_may_share_a_header(tmp_path):
    text = "id,sentence,tea,egg,Notes\na,,-,\n,Fill it.,pot,,sure\nb,,,?\nb,Boil it.,,pan\n"
    assert [(one.id, grid(one)) for one in read(text, tmp_path)] == [
        ("a", {"tea": "-,pot"}),
        ("b", {"egg": "?,pan"}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS.replace("-,pot", "-,jug"), 'line 3: "tea" has "pot" before this step, but "jug" after'),
        (ROWS.replace("Fill it", "Now, fill it"), "line 2: this row has 7 cells"),
        (ROWS.replace("entity", "entty"), 'line 1: this header has no column "entity"'),
        (ROWS.replace("cup", ""), 'line 3: "tea" has an empty "after"'),
        (ROWS.replace("tea,pot", "Tea.,pot"), 'line 3: "Tea." is "tea" above'),
        (ROWS.replace(",2,", ",3,"), "step 2 has no sentence"),
        (ROWS + "p,2,Pour it.,tea,pot,mug", 'line 4: "tea" has this step on line 3 too'),
        (ROWS + "p,2,Drink it.,leaf,?,-", 'line 4: step 2 is "Drink it." here'),
        (ROWS + "p,2,Pour it.,leaf,,", '"leaf" has no states'),
        (ROWS.replace("pot", "#REF!"), "(?s)line 2: .*line 3: .*2 faults"),
        (COLUMNS.replace(",-\n", ""), "line 2: the states at the start are missing"),
        (COLUMNS.replace("pot", ""), 'line 3: "tea" has an empty state'),
        (COLUMNS.replace("Fill it", "Now, fill it"), "line 3: this row has 3 cells"),
        (COLUMNS.replace("sentence", "sentense"), "line 1: .* no known header"),
    ],
)
def test_slips_are_refused_with_their_line(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(text, tmp_path)


def test_a_workbooks_sheets_dates_and_formulas(tmp_path, caplog):
    book, path = openpyxl.Workbook(), tmp_path / "labels.xlsx"
    for title, value in (("good", 4), ("date", datetime.date(2024, 1, 2)), ("formula", "=B3")):
        sheet = book.create_sheet(title)
        for row in (["sentence", "tea"], [None, "-"], ["Fill it.", value]):
            sheet.append(row)
    book.save(path)
    assert grid(read_paragraphs(path)[0]) == {"tea": "-,4"} and 'only the sheet "good"' in caplog.text
    for title, message in (("date", "made a date or a time of cell B3"), ("formula", "B3 is a formula")):
        with pytest.raises(InputError, match=f"line 3: .*{message}"):
            read_paragraphs(f"{path}#{title}")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="not a whole"):
        read_paragraphs(path)


@st.composite
def paragraphs(draw):
    texts, found = st.sampled_from([*AWKWARD, " spaced ", " =a"]), []
    for identifier in draw(st.lists(texts, min_size=1, max_size=3, unique=True)):
        sentences = draw(st.lists(texts, min_size=1, max_size=3))
        size = len(sentences) + 1
        states = st.lists(st.sampled_from(["-", "?", *AWKWARD]), min_size=size, max_size=size)
        is_labelled = draw(st.booleans())
        entities = [
            Entity.from_states(name, draw(states) if is_labelled else ())
            for name in draw(st.lists(texts, max_size=3))
        ]
        found.append(Paragraph(identifier, tuple(sentences), tuple(entities), draw(st.just("") | texts)))
    return found


@pytest.mark.parametrize("layout", [change_table, entity_table], ids=["rows", "columns"])
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(max_examples=25)
@given(original=paragraphs())
def test_the_round_trip_loses_nothing(layout, suffix, original, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"trip{suffix}"
    path.write_bytes(spreadsheet_bytes(layout.to_rows(original), suffix))
    assert read_paragraphs(path) == original


def test_text_stays_text(tmp_path):
    risky = ["=1+1", "-5 C", "007", "1-2", "SEPT2", "TRUE"]
    source = write_jsonl(tmp_path / "in", [{"id": "a", "sentences": risky, "entities": ["x"]}])
    rows = csv.DictReader(io.StringIO(call("cgli", "export", "propara", source, "--format", "rows").stdout))
    assert [row["sentence"] for row in rows] == [f"'{text}" for text in risky]
    call("cgli", "export", "propara", source, "-o", tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["C"][1:]
    assert [(cell.value, cell.data_type, cell.number_format) for cell in cells] == [
        (text, "s", "@") for text in risky
    ]


def test_predictions_go_to_a_workbook_and_back_to_the_model(tmp_path):
    stored, sheet = FIXTURES / "outputs/v1/propara.jsonl", tmp_path / "labels.xlsx"
    call("cgli", "export", "propara", stored, "-o", sheet)
    assert read_paragraphs(sheet) == [
        replace(one, entities=tuple(replace(entity, spans=()) for entity in one.entities))
        for one in read_paragraphs(stored)
    ]
    from_sheet, from_json = (
        read_jsonl(predict(ARCHIVES / "propara.tar.gz", path, tmp_path, "--use-dataset-reader"))
        for path in (sheet, DEV)
    )
    assert from_sheet == from_json
    assert (
        "Export it as rows"
        in call("cgli", "export", "propara", stored, "--format", "columns", status=2).stderr
    )


@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_the_real_training_set_survives_the_round_trip(layout, shared, tmp_path):
    source = shared / "data/propara/grids.v1.train.tsv"
    call("cgli", "export", "propara", source, "--format", layout, "-o", tmp_path / "out.csv")
    assert read_paragraphs(tmp_path / "out.csv") == read_paragraphs(source)


@pytest.mark.parametrize("name", ["row-per-change.csv", "row-per-change.xlsx"])
def test_a_table_given_as_json_lines_gets_the_flag_that_reads_it(name, tmp_path):
    result = call("allennlp", "predict", ARCHIVES / "propara.tar.gz", TABLES / name, status=1)
    assert "this is a table, not JSON Lines. Add --use-dataset-reader" in result.stderr
