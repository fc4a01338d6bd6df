"""`allennlp predict` on files as people save them, and with bad lines."""

import bz2
import gzip
import json
import lzma
import os
import resource
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from allennlp.commands import main
from allennlp.models import Model

from cgli_allennlp.io.atomic import replacing
from tests.support import ARCHIVES, call, predict, read_jsonl, run, write_jsonl

ARCHIVE = ARCHIVES / "propara.tar.gz"
RECORDS = [
    {"id": number, "sentences": ["The caf\u00e9\u2019s ice melts."], "entities": ["ice"]}
    for number in range(2)
]
LINES = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).encode(),
        gzip.compress(LINES.encode("utf-16")),
        bz2.compress(LINES.encode()),
        lzma.compress(LINES.encode()),
    ],
    ids=["bom", "utf-16", "cp1252", "array", "indented", "gzip", "bzip2", "xz"],
)
def test_other_forms_give_the_same_predictions(content, tmp_path):
    clean = predict(ARCHIVE, write_jsonl(tmp_path / "clean.jsonl", RECORDS), tmp_path).read_text()
    (tmp_path / "other.json").write_bytes(content)
    assert predict(ARCHIVE, tmp_path / "other.json", tmp_path).read_text() == clean


def test_a_bad_line_is_reported_and_the_rest_are_predicted(tmp_path):
    path = write_jsonl(
        tmp_path / "in.jsonl",
        [RECORDS[0], {"id": "bad", "sentences": []}, {"id": "text", "text": "The ice melts."}],
    )
    first, bad, last = read_jsonl(predict(ARCHIVE, path, tmp_path, "--batch-size", 3, status=1))
    assert (first["id"], bad["id"], last["entities"][0]["name"]) == (0, "bad", "ice")
    assert 'in.jsonl, line 2: paragraph "bad": there are no sentences' in bad["error"]


def test_an_input_that_the_model_refuses_costs_only_itself_with_a_reader_too(tmp_path):
    long = {"id": "long", "sentences": ["word " * 900], "entities": ["word"]}
    path = write_jsonl(tmp_path / "in.jsonl", [RECORDS[0], long, RECORDS[1]])
    outputs = read_jsonl(
        predict(ARCHIVE, path, tmp_path, "--use-dataset-reader", "--batch-size", 2, status=1)
    )
    assert [(one["id"], "error" in one) for one in outputs] == [(0, False), ("long", True), (1, False)]


def test_a_line_that_is_not_text_is_reported_and_the_rest_are_predicted(tmp_path):
    good = json.dumps(RECORDS[0]).encode()
    (tmp_path / "in.gz").write_bytes(gzip.compress(b"\n".join([good, b'{"id": "\x81"}', good])))
    first, bad, last = read_jsonl(predict(ARCHIVE, tmp_path / "in.gz", tmp_path, status=1))
    assert first == last and "in.gz, line 2: this is not UTF-8" in bad["error"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", RECORDS)
    result = call("allennlp", "predict", ARCHIVE, path, "--output-file", "/dev/full", status=1)
    assert "No space left on device. Free some space" in result.stderr


def test_a_reader_that_leaves_early_is_no_error(tmp_path, monkeypatch):
    path = write_jsonl(tmp_path / "in.jsonl", RECORDS)
    monkeypatch.setattr(sys, "argv", ["allennlp", "predict", str(ARCHIVE), str(path)])
    monkeypatch.setattr("allennlp.commands.import_plugins", lambda: None)
    reader, writer = os.pipe()
    os.close(reader)
    # Closing flushes, as Python does at exit.
    with os.fdopen(writer, "w") as pipe, redirect_stdout(pipe), pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 128 + signal.SIGPIPE


@pytest.mark.parametrize(("handler", "status", "left"), [("SIG_DFL", 129, "old"), ("SIG_IGN", 0, "new")])
def test_a_closed_terminal_leaves_no_partial_file(handler, status, left, tmp_path):
    (tmp_path / "out").write_text("old")
    program = f"""
import pathlib, signal
from cgli_allennlp.io.atomic import replacing
signal.signal(signal.SIGHUP, signal.{handler})
with replacing(pathlib.Path("out")) as partial:
    partial.write_text("new")
    signal.raise_signal(signal.SIGHUP)
"""
    run("python", "-c", program, cwd=tmp_path, status=status)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", left)]


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "out").touch(0o600)
    with replacing(tmp_path / "out") as partial:
        partial.write_text("new")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError), replacing(tmp_path / "out") as partial:
            partial.write_text("new" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize(("options", "batches"), [((), [2]), (("--batch-size", 1), [1, 1])])
def test_a_file_is_predicted_in_batches_unless_told_otherwise(options, batches, tmp_path, monkeypatch):
    sizes, forward = [], Model.forward_on_instances
    monkeypatch.setattr(
        Model, "forward_on_instances", lambda self, all: sizes.append(len(all)) or forward(self, all)
    )
    predict(ARCHIVE, write_jsonl(tmp_path / "in.jsonl", RECORDS), tmp_path, *options)
    assert sizes == batches
