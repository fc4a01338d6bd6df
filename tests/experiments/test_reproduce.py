"""`cgli reproduce`, on the fixtures' data and tiny transformers."""

import csv
import json
import shutil
import socket
from xml.etree import ElementTree

import pytest

from cgli_allennlp.experiments.papers.catalogue import EXHIBITS
from tests.support import FIXTURES, TINY, call, read_jsonl


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduce")
    for name in ("propara/sentence_level", "trip", "implicit_references", "wikihow"):
        (folder / name).mkdir(parents=True)
    for split, source in [("train", "train"), ("dev", "dev"), ("test", "dev")]:
        shutil.copy(FIXTURES / f"propara/{source}.jsonl", folder / f"propara/grids.v1.{split}.tsv")
        shutil.copy(FIXTURES / f"trip/{source}.jsonl", folder / f"trip/{split}.json")
    shutil.copy(FIXTURES / "propara/train.jsonl", folder / "propara/silver.json")
    with (folder / "implicit_references/CODI_dataset.tsv").open("w") as file:
        table = csv.writer(file, delimiter="\t")
        table.writerow(["ArticleName", "RevisedSentence", "Reference", "Context"])
        for split in ("train", "dev", "test"):
            table.writerow(
                [f"{split}.txt", "Cover the dough with a towel.", "the dough", "Put the dough in a bowl."]
            )
            (folder / f"wikihow/{split}_files.txt").write_text(f"{split}.txt\n")
    return folder


def reproduce(name, folder, monkeypatch):
    monkeypatch.setenv("CGLI_DATA", str(folder))
    model = TINY if name.startswith("cgli") else str(FIXTURES / "tiny_language_model")
    overrides = {"model.transformer.name": model, "trainer.num_epochs": 1, "trainer.no_grad": []}
    overrides["model.transformer.load_weights"] = False
    return call("cgli", "reproduce", name, "-s", folder / "runs", "-o", json.dumps(overrides)).stdout


def test_with_no_name_each_is_listed_on_a_line():
    assert [line.split()[0] for line in call("cgli", "reproduce").stdout.splitlines()] == list(EXHIBITS)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("cgli-table-2", "[391] |"),
        ("cgli-table-3", "[55.1] |"),
        ("cgli-table-4", "[75.6] |"),
        ("cgli-table-5", "| Wrong states |"),
        ("cgli-figure-4", "| moves recall |"),
        ("cgli-figure-5", "| gold | paper | ablations/no_go | ablations/no_t |"),
        ("cgli-section-6.3", "| plausible_only_no_crf |"),
        ("implicit-table-2", "| 2 | 3 [2507] |"),
        ("implicit-table-3", "[83.9], "),
        ("implicit-table-4", "| ClosestRef | dev | 0.0 [16.9] | 100.0 [59.9] |"),
        ("implicit-table-5", "| Cover ______ with a towel. | the dough |"),
        ("implicit-figure-1", "| within 1 | 100.0 [71.5] |"),
        ("implicit-section-6.1", "[20] |"),
    ],
)
def test_each_is_printed_and_saved_beside_the_published_figures(name, shown, folder, monkeypatch):
    text = reproduce(name, folder, monkeypatch)
    assert shown in text and text == (folder / f"runs/small/{name}.md").read_text()
    if name in ("cgli-figure-4", "implicit-figure-1"):
        assert len(ElementTree.parse(folder / f"runs/small/{name}.svg").getroot()) >= 8


def test_table_1_has_both_levels_and_a_finished_run_is_reused(shared, folder, tmp_path, monkeypatch):
    shutil.copytree(folder / "propara", tmp_path / "propara", ignore=shutil.ignore_patterns("sentence_level"))
    shutil.copytree(shared / "data/propara/sentence_level", tmp_path / "propara/sentence_level")
    shutil.copy(shared / "data/propara/grids.v1.test.tsv", tmp_path / "propara")
    first = reproduce("cgli-table-1", tmp_path, monkeypatch)
    archive = tmp_path / "runs/small/propara/paper/seed-1/model.tar.gz"
    trained = archive.stat().st_mtime_ns
    assert "[80.3] |" in first and "[72.7] |" in first and read_jsonl(archive.with_name("test.jsonl"))
    assert reproduce("cgli-table-1", tmp_path, monkeypatch) == first and archive.stat().st_mtime_ns == trained


def test_data_that_cannot_be_fetched_is_named_with_its_place(tmp_path, monkeypatch):
    monkeypatch.setenv("CGLI_DATA", str(tmp_path))
    monkeypatch.setattr("cgli_allennlp.experiments.data_sets._RETRIES", 0)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unused.getsockname()[1]}"
        result = call("cgli", "reproduce", "cgli-table-4", "--mirror", mirror, status=2)
    assert f"{tmp_path}/trip/train.json from {mirror}/Mayer123/CGLI/" in result.stderr
