"""Mining, the file formats and the scores."""

import bz2
import gzip
import json
import tarfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.implicit.coreference import PredictedCoreference, SpacyRules
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.mining.histories import Revised
from cgli_allennlp.implicit.mining.insertions import insertions, mined_reference
from cgli_allennlp.text.spans import Span
from tests.support import FIXTURES, call, read_jsonl, run, write_jsonl

FOLDER = FIXTURES / "implicit_references"
HISTORY = FOLDER / "Store_Jam.txt"
WORDS = st.lists(st.sampled_from(["the", "jar", "wipe", "of"]), min_size=1, max_size=6)


def test_a_history_gives_its_first_and_last_versions():
    result = call("cgli", "mine", HISTORY, "--workers", 1)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (
        first.items()
        >= {
            "title": "How to Store Jam",
            "context": "Pour the jam into a clean jar.",
            "sentence": "Wipe the top of ______ with a damp cloth.",
            "reference": "the jar",
            "length": 2,
            "insertion": "of the jar",
        }.items()
    )
    assert (second["original"], second["reference"], second["offset"]) == ("Label with the date.", "it", 5)
    assert "Sentences to the antecedent" in result.stderr


def test_workers_split_by_article_and_go_on_after_a_bad_one(tmp_path):
    with tarfile.open(tmp_path / "all.tar", "w") as archive:
        for name, data in (
            ("A", bz2.compress(HISTORY.read_bytes())),
            ("Bad", b"BZh no"),
            ("B", HISTORY.read_bytes()),
        ):
            (tmp_path / name).write_bytes(data)
            archive.add(tmp_path / name, f"revisions/{name}.txt.bz2")
    (tmp_path / "dev_files.txt").write_text("B.txt\n")
    (tmp_path / "test_files.txt").write_text("C.txt\n")
    result = run("cgli", "mine", tmp_path / "all.tar", "-o", tmp_path / "out", "--workers", 2, status=2)
    assert "revisions/Bad.txt.bz2: this bzip2 file is damaged" in result.stderr
    ids = {
        split: [one["id"] for one in read_jsonl(tmp_path / f"out/{split}.jsonl")]
        for split in ("train", "dev", "test")
    }
    assert ids == {"train": ["A-1", "A-2"], "dev": ["B-1", "B-2"], "test": []}


def test_a_bad_row_or_file_costs_only_itself(tmp_path):
    pair = {"original": "Shake well.", "revised": "Shake the jar well.", "context": "Fill a jar."}
    header, row, line = "\t".join(pair), "\t".join(pair.values()), json.dumps(pair)
    (tmp_path / "a.txt").touch()
    (tmp_path / "b.tsv").write_bytes(f"# Mine\n{header}\none cell\n\x81\n{row}\n".encode("latin-1"))
    (tmp_path / "c.jsonl").write_text(f"{line}\n{{oops\n{{}}\n{line}\n")
    result = call("cgli", "mine", tmp_path, "--workers", 1, status=2)
    assert [json.loads(line)["reference"] for line in result.stdout.splitlines()] == ["the jar"] * 3
    for place in ("a.txt: ", "b.tsv, line 3", "b.tsv, line 4", "c.jsonl, line 2", "c.jsonl, line 3"):
        assert place in result.stderr


def test_an_unreadable_input_leaves_the_old_output(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(HISTORY.read_bytes())[:60])
    (tmp_path / "out.jsonl").write_text("old")
    result = call("cgli", "mine", tmp_path / "cut.gz", "-o", tmp_path / "out.jsonl", "--workers", 1, status=2)
    assert "cut.gz: this compressed file is damaged" in result.stderr
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_sentence_pairs_in_a_table(tmp_path):
    (tmp_path / "pairs.csv").write_text(
        'My pairs\nOriginal;Revised;Context\nShake well.;Shake the jar well.;"Fill a jar; close it."\n'
    )
    (mined,) = map(
        json.loads, call("cgli", "mine", tmp_path / "pairs.csv", "--workers", 1).stdout.splitlines()
    )
    assert (mined["context"], mined["reference"]) == ("Fill a jar; close it.", "the jar")


@pytest.mark.parametrize(
    ("revised", "reference"),
    [
        ("Wipe the top of the jar.", "the jar"),
        ("Wipe the top of it.", "it"),
        ("Wipe the top of the stove.", None),
        ("Wipe the top and the jar.", None),
        ("Wipe the top of the glass jar.", None),
        ("Now wipe the top of it.", None),
    ],
)
def test_what_counts_as_an_inserted_reference(revised, reference):
    mined = mined_reference(Revised("", "Wipe the top.", revised, ("Fill a glass jar.",)), SpacyRules())
    assert (mined and mined.reference) == reference


@given(WORDS, WORDS, st.integers(0, 6))
def test_removing_an_insertion_gives_the_original(words, added, place):
    revised = " ".join(words[:place] + added + words[place:])
    found = list(insertions(" ".join(words), revised))
    assert bool(found) == (len(added) <= 3)
    assert all((revised[:start] + revised[end:]).split() == words for _, start, end in found)


def test_a_coreference_predictors_clusters_become_spans(monkeypatch):
    class Fixed:
        def predict_tokenized(self, words):
            assert words == ["Fill", "a", "jar", ".", "Close", "it", "."]
            return {"clusters": [[[5, 5], [1, 2]]]}

    monkeypatch.setattr("allennlp.predictors.Predictor.from_path", lambda *_, **__: Fixed())
    assert PredictedCoreference("coref.tar.gz").chains(["Fill a jar.", "Close it."]) == [
        [Span(0, 5, 10), Span(1, 6, 8)]
    ]


def test_the_published_table(tmp_path, caplog):
    rows = [
        "\tContext\tArticleName\tRevisedSentence\tReference",
        '0\t"Fill a jar.\nSay ""hi"". Shake it with a kit."\tA.txt\tShake it with a kit.\tit',
        "1\t\tB.txt\tOpen the jar and fill the jar.\tthe jar",
    ]
    (tmp_path / "data.tsv").write_text("\n".join(rows))
    (tmp_path / "dev_files.txt").write_text("B.txt\n")
    (tmp_path / "test_files.txt").write_text("C.txt\n")
    (train,), (dev,) = (read_gaps(f"{tmp_path}/data.tsv#{split}") for split in ("train", "dev"))
    assert (train.cloze.context, train.cloze.sentence) == (
        'Fill a jar.\nSay "hi".',
        "Shake ______ with a kit.",
    )
    assert (dev.cloze.sentence, dev.cloze.length) == ("Open the jar and fill ______.", 2)
    assert "in 1 of 2 rows the reference occurs more than once" in caplog.text


def test_claire_becomes_plain_text():
    first, second, _ = read_gaps(FOLDER / "claire_scores.tsv")
    assert first.cloze.context == "Put the leaves in a pot. Boil the water."
    assert second.cloze.sentence == "Don't let ______ dry in the sun."
    assert [one.plausibility for one in first.candidates] == [1, 0.875, 0.25, 0, 0.5]


def test_all_of_claire_is_read(shared):
    for split, total, implicit in (("train", 3995, 996), ("dev", 500, 125), ("test", 500, 125)):
        gaps = read_gaps(shared / f"data/claire/{split}_data.tsv")
        assert (len(gaps), Counter(gap.pattern for gap in gaps)["IMPLICIT REFERENCE"]) == (total, implicit)
        assert all(gap.is_rated and len(gap.candidates) == 5 for gap in gaps)


def test_recall_ignores_case_and_spacing(tmp_path):
    lists = {"8": ["The  Beans"], "9": ["a"] * 10 + ["it"], "10": ["the brush"]}
    path = write_jsonl(
        tmp_path / "out.jsonl", [{"id": key, "candidates": texts} for key, texts in lists.items()]
    )
    scores = json.loads(call("cgli", "score", "implicit", path, FOLDER / "dev.jsonl", "--json").stdout)
    assert [scores[f"recall_at_{k}"] for k in (1, 10, 100)] == [0.3333, 0.3333, 0.6667]


@pytest.mark.parametrize(
    ("flip", "expected"),
    [(False, {"spearman": 1, "accuracy": 1}), (True, {"spearman": -1, "accuracy": 0.1333})],
)
def test_claires_scores(flip, expected, tmp_path):
    records = [
        {
            "id": gap.id,
            "candidates": [
                {"text": one.text, "plausibility": abs(flip - one.plausibility)}
                for one in gap.candidates[::-1]
            ],
        }
        for gap in read_gaps(FOLDER / "claire_data.tsv")
    ]
    path = write_jsonl(tmp_path / "out.jsonl", records)
    assert (
        json.loads(call("cgli", "score", "claire", path, FOLDER / "claire_data.tsv", "--json").stdout).items()
        >= expected.items()
    )
    write_jsonl(path, records[1:])
    assert (
        'gap "0" has no prediction'
        in call("cgli", "score", "claire", path, FOLDER / "claire_data.tsv", status=2).stderr
    )
