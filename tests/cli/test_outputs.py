"""No command replaces a file that it reads, or writes one format under another's name."""

import os
import shutil
import sys
from pathlib import Path
from typing import get_args, get_type_hints
from unittest import mock

import pytest
import typer

from cgli_allennlp.cli import document_inputs
from cgli_allennlp.cli.app import app
from cgli_allennlp.cli.guard import Fills, Reads, Writes, roles_of
from cgli_allennlp.io.errors import InputError
from tests.support import ARCHIVES, DEV, FIXTURES, TINY_OPTIONS, call, write_jsonl

COMMANDS = typer.main.get_command(app).commands
KEPT = b"Put the dough in a tin.\n"
LINKS = {"same": None, "symbolic": Path.symlink_to, "hard": Path.hardlink_to}
REFUSAL = "would replace an input"
MODEL = ARCHIVES / "propara.tar.gz"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def kept(name):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(KEPT)
    return path


def refuses(*command, keeping, saying=REFUSAL):
    before = Path(keeping).read_bytes()
    assert saying in call(*command, status=2).stderr
    assert Path(keeping).read_bytes() == before


def marked(command, kind):
    return [name for name, role in roles_of(COMMANDS[command].callback).items() if isinstance(role, kind)]


def command_line(command, **values):
    """The command with these values, and with a stand-in for whatever else it requires."""
    words = ["cgli", command]
    for one in COMMANDS[command].params:
        value = values.get(one.name, ("propara" if one.name in ("task", "name") else "other") * one.required)
        if value:
            words += [value] if one.param_type_name == "argument" else [one.opts[0], value]
    return words


def has_path(hint):
    return hint is Path or any(map(has_path, get_args(hint)))


WRITTEN = [(command, name) for command in COMMANDS for name in marked(command, Writes)]
PAIRS = [(command, name, read) for command, name in WRITTEN for read in marked(command, Reads)]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_path_says_whether_it_is_read_or_written(command):
    function = COMMANDS[command].callback
    paths = {name for name, hint in get_type_hints(function).items() if has_path(hint)}
    assert paths <= roles_of(function).keys()


def test_the_walk_finds_the_commands_that_write():
    assert {command for command, *_ in PAIRS} >= {
        "analyze",
        "check",
        "report",
        "export",
        "score",
        "mine",
        "bundle",
    }


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(("command", "written", "read"), PAIRS)
def test_no_output_replaces_an_input(command, written, read, link):
    source = output = kept("source.txt")
    if LINKS[link]:
        LINKS[link](output := Path("link.txt"), source)
    refuses(*command_line(command, **{written: output, read: source}), keeping=source)


@pytest.mark.parametrize(("command", "written"), WRITTEN)
def test_an_output_that_cannot_be_written_is_refused_before_the_inputs_are_read(command, written):
    kept("kept.txt").chmod(0o444)
    Path("loop.txt").symlink_to("loop.txt")
    line = {
        name: command_line(command, **{written: name}) for name in ("kept.txt", "loop.txt", "kept.txt/a.txt")
    }
    refuses(*line["kept.txt"], keeping="kept.txt", saying="kept.txt: this file is read-only")
    refuses(*line["loop.txt"], keeping="kept.txt", saying="loop.txt: Too many levels of symbolic links")
    refuses(*line["kept.txt/a.txt"], keeping="kept.txt", saying="Not a directory")


@pytest.mark.parametrize(
    ("command", "name"), [(one, name) for one in COMMANDS for name in marked(one, Fills)]
)
def test_an_output_folder_must_be_a_folder(command, name):
    Path("loop").symlink_to("loop")
    for path in ("loop", kept("file")):
        refuses(*command_line(command, **{name: path}), keeping="file", saying="is not a folder")


@pytest.mark.parametrize(
    "command",
    [
        "cgli export propara t.xlsx#dev -o t.xlsx",
        "cgli report t.xlsx#dev -o t.xlsx",
        "cgli report other --gold t.xlsx#dev -o t.xlsx",
        "cgli score propara other t.xlsx#dev --per-item t.xlsx",
        "allennlp predict other t.xlsx#dev --use-dataset-reader --output-file t.xlsx",
        "allennlp predict t.xlsx other --output-file t.xlsx",
        "allennlp predict other other --weights-file t.xlsx --output-file t.xlsx",
        "allennlp evaluate other t.xlsx#dev --output-file t.xlsx",
        "allennlp evaluate other a,t.xlsx --predictions-output-file b,t.xlsx",
        "allennlp evaluate t.xlsx other --output-file t.xlsx",
    ],
)
def test_a_selection_or_a_model_is_an_input(command):
    refuses(*command.split(), keeping=kept("t.xlsx"))


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("cgli analyze book -o", "book/deep/a.txt"),
        ("cgli check book -o", "book/deep/a.txt"),
        ("cgli mine book -o", "book/deep/a.jsonl"),
        ("cgli score flow other book#dev --per-item", "book/cookdial/a.json"),
        ("cgli score propara other book/answers.tsv --per-item", "book/sentences.tsv"),
        ("cgli export claire other --gold dev_data.tsv -o", "dev_scores.tsv"),
        ("cgli check a.md --format text -o", "cgli.toml"),
        ("cgli check book/deep/a.md --format text -o", "book/pyproject.toml"),
        ("cgli check book --format text -o", "book/deep/.cgli.toml"),
        ("cgli bundle run -o", "run/model.tar.gz"),
        ("allennlp predict run other --output-file", "run/config.json"),
    ],
)
def test_a_file_that_is_read_without_being_named_is_an_input(command, file):
    refuses(*command.split(), kept(file), keeping=file)


@pytest.mark.parametrize("link", ["symbolic", "hard"])
def test_a_document_that_a_folder_links_to_is_an_input(link, folder):
    Path("book").mkdir()
    Path("book/again").symlink_to(".")
    LINKS[link](Path("book/a.md"), folder / kept("elsewhere/a.txt"))
    refuses("cgli", "check", "book", "-o", "elsewhere/a.txt", keeping="book/a.md")


@pytest.mark.parametrize("command", ["analyze", "check"])
def test_a_bundled_model_is_an_input(command, monkeypatch):
    monkeypatch.setattr(document_inputs, "model_path", lambda task: Path("bundled", task, "model.tar.gz"))
    model = kept("bundled/flow/model.tar.gz")
    refuses("cgli", command, "a.md", "--format", "json", "-o", model, keeping=model)


@pytest.mark.parametrize(
    "command",
    [
        "cgli analyze -o",
        "cgli check - -o",
        "cgli export propara - -o",
        "allennlp predict other - --output-file",
    ],
)
def test_redirected_standard_input_is_an_input(command, monkeypatch):
    with kept("a.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        refuses(*command.split(), "a.txt", keeping="a.txt")


def test_an_input_among_the_files_of_a_folder_output_is_kept():
    gold, pairs = kept("runs/cpu/seed-1/test.jsonl"), kept("mined/dev.jsonl")
    refuses("cgli", "seeds", "cpu.jsonnet", "-s", "runs", "--test", gold, keeping=gold)
    refuses("cgli", "mine", pairs, "-o", "mined", keeping=pairs)


def test_an_output_is_a_whole_file_of_its_own():
    book = kept("t.xlsx")
    refuses("cgli", "export", "propara", DEV, "-o", "t.xlsx#dev", keeping=book, saying="a part of a file")
    both = ("--output-file", book, "--predictions-output-file", book)
    refuses("allennlp", "evaluate", MODEL, DEV, *both, keeping=book, saying="two outputs")


def test_an_evaluation_that_fails_leaves_the_old_predictions():
    old = kept("old.jsonl")
    with mock.patch("allennlp.nn.util.move_to_device", side_effect=InputError("it broke.")):
        shown = call("allennlp", "evaluate", MODEL, DEV, "--predictions-output-file", old, status=1).stderr
    assert "it broke" in shown and old.read_bytes() == KEPT


def test_a_prediction_in_which_everything_fails_leaves_the_old_output():
    bad, old = write_jsonl(Path("bad.jsonl"), [{"sentences": []}]), kept("old.jsonl")
    assert "left as it was" in call("allennlp", "predict", MODEL, bad, "--output-file", old, status=1).stderr
    assert old.read_bytes() == KEPT and sorted(os.listdir()) == ["bad.jsonl", "old.jsonl"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (("cgli", "analyze", "a.md", *TINY_OPTIONS, "-o"), "o.xlsx o.PDF o.tsv o.jsonl.gz o.md"),
        (("cgli", "check", "a.md", "-o"), "k.html k.csv"),
        (("cgli", "report", DEV, "-o"), "r.pdf r.jsonl"),
        (("cgli", "export", "propara", DEV, "-o"), "e.jsonl e.tsv.gz"),
        (("cgli", "score", "propara", DEV, DEV, "--per-item"), "i.html i.ods"),
        (("cgli", "mine", FIXTURES / "implicit_references/Store_Jam.txt", "-o"), "m.csv m.jsonl.gz"),
        (("cgli", "bundle", MODEL, "-o"), "b.zip"),
        (("allennlp", "predict", MODEL, DEV, "--output-file"), "p.csv"),
    ],
)
def test_a_suffix_that_names_another_format_is_refused(command, names):
    kept("a.md")
    for name in names.split():
        refuses(*command, kept(name), keeping=name, saying="names a format that this would not be written in")


def test_a_named_format_or_a_suffix_that_names_none_is_written():
    shutil.copy(DEV, "dev.jsonl")
    call("cgli", "export", "propara", "dev.jsonl", "--format", "leaderboard", "-o", "e.jsonl")
    call("cgli", "export", "propara", "dev.jsonl", "-o", kept("e.seed1"))
    assert Path("e.jsonl").read_text() == Path("e.seed1").read_text()
    assert Path("e.seed1").read_text().startswith("21\t1\tberries")
