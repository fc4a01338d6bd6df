"""`cgli analyze`, on the tiny archives. What the answers are is for test_bundled_models.py."""

import csv
import io
import json
import os
import signal
import socket
import subprocess

import psutil
import pytest

from cgli_allennlp import Analysis, Analyzer, Failure
from tests.support import ROOT, TINY_MODELS, TINY_OPTIONS, call, start, wait_for, write_jsonl

BREAD = ROOT / "samples/bread.md"


def analyze(*arguments, status=0):
    return call("cgli", "analyze", *arguments, *TINY_OPTIONS, status=status)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_offsets_point_at_the_users_own_characters(encoding, bundled_analyzer, tmp_path):
    emoji = "" if encoding == "cp1252" else "\U0001f35e "
    text = f"# Caf\u00e9 bread\r\n\r\n1. Put {emoji}the **cr\u00e8me**  in the baker\u2019s tin.\r\n"
    text += "2. Move the tin\r\n   to a rack.\r\n"
    (tmp_path / "a.md").write_bytes(text.encode(encoding))
    # The tiny models find no place, so they would give no span to check.
    options = ["--format", "json", "--entity", "cr\u00e8me", "--add-entity", "tin"]
    (record,) = records(call("cgli", "analyze", tmp_path / "a.md", *options))
    assert [text[one["start"] : one["end"]] for one in record["sources"]] == record["sentences"]
    assert [one["line"] for one in record["sources"]] == [3, 4]
    assert [entity["name"] for entity in record["entities"]] == ["cr\u00e8me", "tin"]
    located = [
        (state, record["sentences"][span[0]][span[1] : span[2]].replace("*", "").split())
        for entity in record["entities"]
        for state, span in zip(entity["states"], entity["spans"], strict=True)
        if span
    ]
    assert record["entities"][0]["states"][1].endswith("tin") and record["entities"][0]["spans"][1]
    assert all(state.split() == words for state, words in located)
    assert Analysis.from_json(record).to_json() == record


def test_a_bad_document_is_reported_and_the_rest_go_on(tmp_path):
    lines = [
        '{"id": "a", "text": "Mix the flour."}',
        "{oops",
        '{"id": "c", "text": " "}',
        json.dumps({"sentences": ["word " * 900], "entities": ["word"]}),
    ]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text("\n".join(lines))
    (tmp_path / "in/b.txt").write_text("Bake the bread.")
    (tmp_path / "in/photo.png").write_bytes(b"\0")
    result = analyze(tmp_path / "in", "--format", "json", status=2)
    assert ["error" in record for record in records(result)] == [False, True, True, True, False]
    assert "a.jsonl, line 3: there are no steps" in result.stderr
    assert "a.jsonl, line 4: step 1 has" in result.stderr
    assert "such as photo.png" in result.stderr


def test_users_text_stays_text(tmp_path):
    hostile = {
        "id": "@id",
        "sentences": ["=1+1 [bold]x[/bold] <script>alert(1)</script> \x1b[2J"],
        "entities": ["+<b>"],
    }
    path = write_jsonl(tmp_path / "a.jsonl", [hostile])
    analyze(path, "-o", tmp_path / "a.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig")))
    assert (row["document"], row["entity"], row["sentence"][:5]) == ("'@id", "'+<b>", "'=1+1")
    page, table = analyze(path, "--format", "html").stdout, analyze(path).stdout
    assert "<script" not in page and "&lt;script&gt;" in page and "+<b>" not in page
    assert "[bold]x[/bold]" in table and "\x1b" not in table


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "a.txt").write_text("Mix.")
    assert "would replace an input" in analyze(tmp_path / "a.txt", "-o", tmp_path / "a.txt", status=2).stderr
    assert (
        "not a propara model"
        in call(
            "cgli",
            "analyze",
            BREAD,
            "--tracker=propara",
            *TINY_OPTIONS,
            "--propara-model",
            TINY_MODELS["trip_model"],
            status=2,
        ).stderr
    )


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_terminated_run_leaves_the_old_file_and_nothing_else(number, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    # Under nohup, the command would inherit that SIGHUP is ignored.
    options = {"stdin": subprocess.PIPE, "preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with start("cgli", "analyze", "-o", tmp_path / "out.jsonl", **options) as process:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2, process)
        process.send_signal(number)
    assert process.returncode == 128 + number
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.jsonl", "old")]


def test_the_python_api_streams():
    analyzer, taken = Analyzer(kind="process", **TINY_MODELS), []

    def texts():
        for text in ("Mix the flour.", 7, BREAD, "Bake the bread."):
            taken.append(text)
            yield text

    results = analyzer.analyze_many(texts(), batch_size=2)
    first = next(results)
    assert (first, len(taken)) == (analyzer.analyze("Mix the flour."), 2)
    assert [type(result) for result in results] == [Failure, Analysis, Analysis]
    assert first.to_rows()[0].items() >= {"step": 1, "sentence": "Mix the flour.", "entity": "flour"}.items()
    assert "Mix the" in first._repr_html_() and "<html" not in first._repr_html_()
    with pytest.raises(ValueError, match="no steps"):
        analyzer.analyze("# Only a title")


def test_a_wrong_ray_address_is_refused_at_once():
    pytest.importorskip("ray")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*not_listening.getsockname())
        assert f'no Ray cluster answers at "{address}"' in analyze(BREAD, "--ray", address, status=2).stderr


def test_ray_gives_the_same_results_and_survives_a_killed_worker(tmp_path):
    pytest.importorskip("ray")
    path = write_jsonl(
        tmp_path / "a.jsonl",
        [{"id": number, "text": f"Put {number} eggs in a pan. Move the pan."} for number in range(80)],
    )
    arguments = ["analyze", "--format", "json", *TINY_OPTIONS, "--no-references", "--ray", "-"]
    (tmp_path / "allennlp_models.py").write_text("raise SystemExit('a worker ran code from the folder')")
    with (
        path.open() as lines,
        start("cgli", *arguments, stdin=lines, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process,
    ):
        output = process.stdout.readline()
        workers = [
            child
            for child in psutil.Process(process.pid).children(True)
            if "MapWorker" in " ".join(child.cmdline())
        ]
        os.kill(workers[0].pid, signal.SIGKILL)
        output += process.stdout.read()
    assert process.returncode == 0
    assert output == analyze(path, "--format", "json", "--no-references").stdout
