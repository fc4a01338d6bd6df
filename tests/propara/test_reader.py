import logging
import re

import pytest

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.alignment import align
from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.tags import Tag, tags_of
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.spans import PROMPT, Span
from tests.support import DEV, TRAIN, paragraph, read_jsonl, write_jsonl


def test_six_actions():
    (entity,) = paragraph({"a": "-,-,?,?,lake,-,-,hill"}).entities
    names = "NOT_YET_CREATED CREATE EXIST MOVE DESTROY ALREADY_DESTROYED CREATE"
    assert tags_of(entity) == [Tag[name] for name in names.split()]


@pytest.mark.parametrize(
    ("sentence", "location", "found"),
    [
        ("Sap rises to the Leaves.", "leaf", ["Leaves"]),
        ("It sinks under the Earth\u2019s crust.", "earth 's crust", ["Earth\u2019s crust"]),
        ("😀 Cans go to a recycling center.", "recycle center", ["recycling center"]),
        ("Mud lies at the bottom of the pond.", "bottom of pond", ["bottom of the pond"]),
        ("The chair is in the air.", "air", ["air"]),
        ("Rain falls.", "cloud", []),
    ],
)
def test_alignment(sentence, location, found):
    one = Paragraph("1", (sentence,), (Entity.from_states("a", ("?", location)),))
    unknown, spans = align(one)[0]
    assert unknown == (None,)
    assert [one.passage.text(span) for span in spans] == found


def test_the_latest_occurrence_comes_first_and_the_prompt_last():
    one = Paragraph("1", ("lake",) * 3, (Entity.from_states("a", ("?", "?", "lake", "?")),), "lake")
    assert align(one)[0][2] == tuple(Span(sentence, 0, 4) for sentence in (1, 0, 2, PROMPT))


def test_instances_are_paragraphs_unless_split():
    assert [len(one["tags"]) for one in ProParaReader().read(DEV)] == [2, 2, 2, 2]
    assert [len(one["tags"]) for one in ProParaReader(entities_per_instance=1).read(DEV)] == [1] * 8


def test_silver_that_overlaps_held_out_text_is_left_out(tmp_path):
    clean, held_out = read_jsonl(TRAIN)[0], read_jsonl(DEV)[0]
    silver = [
        clean | {"para_id": "clean"},
        clean | {"para_id": "prompt", "prompt": held_out["prompt"].upper()},
        clean | {"para_id": "sentence", "sentence_texts": [*clean["sentence_texts"][:2], "the jam  cools"]},
    ]
    paths = {"gold": TRAIN, "silver": write_jsonl(tmp_path / "silver.json", silver), "held_out": [str(DEV)]}
    assert [one["paragraph"].metadata.id for one in ProParaReader().read(paths)][20:] == ["clean"]


def test_missing_data_says_how_to_get_it():
    with pytest.raises(InputError, match="cgli data propara"):
        list(ProParaReader().read("data/propara/absent.json"))


def test_nearly_all_real_locations_align(shared, caplog):
    with caplog.at_level(logging.INFO, "cgli_allennlp"):
        instances = list(
            ProParaReader(entities_per_instance=1).read(shared / "data/propara/grids.v1.train.json")
        )
    assert len(instances) == 1504
    assert 1 < float(re.search(r"\(([\d.]+)%\) cannot be aligned", caplog.text)[1]) < 3


class GivenReader(ProParaReader):
    def paragraphs(self, file_path):
        return self.given


def read_given(*paragraphs):
    reader = GivenReader()
    reader.given = paragraphs
    return [instance["paragraph"].metadata for instance in reader.read("log.csv")]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Paragraph("1", ("A.", "B."), (Entity.from_states("a", ("?", "-")),)), "2 states, but 2 sentences"),
        (paragraph({"a": "?,"}), "has an empty state"),
        (paragraph({" ": "?,-"}), "has no name"),
        (Paragraph("1", "A.", ()), "one string"),
        (Paragraph("1", ("A.",), ("a",)), "`Entity` objects"),
        ({"id": "1"}, "gave a dict"),
    ],
)
def test_a_custom_readers_paragraphs_are_checked(given, message):
    with pytest.raises(InputError, match=f"^log.csv: .*{message}"):
        read_given(given)


def test_a_custom_readers_states_are_read_as_a_files_are(caplog):
    assert read_given(paragraph({"a": "\u2013, pot,None"})) == [paragraph({"a": "-,pot,-"})]
    assert '"None" as "-"' in caplog.text
