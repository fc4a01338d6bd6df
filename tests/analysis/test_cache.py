"""The cache of `cgli check`, which may make a run faster and must never change its answer."""

import os
import pickle
import shutil
import sqlite3
import sys
from pathlib import Path

import catalogue
import pytest

from cgli_allennlp.checks import cache
from cgli_allennlp.checks.linter import Linter
from tests.support import TINY_MODELS, call, run

TEXT = "<!-- cgli-disable nope -->\n1. Heat the oven to 180 °C (450 °F).\n"
OPTIONS = ("--kind=instructions", "--select=wrong-conversion", "--flow-model=flow.tar.gz")


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """The files that the models have read. Other tests' plugins would turn the cache off."""
    own = {key: one for key, one in catalogue.REGISTRY.items() if not one.__module__.startswith("my_plugin")}
    monkeypatch.setattr("catalogue.REGISTRY", own)
    # Ray and setuptools put libraries of their own on the path, which a new process would not have.
    monkeypatch.setattr(sys, "path", [one for one in sys.path if "site-packages/" not in one])
    monkeypatch.chdir(tmp_path)
    Path("a.md").write_text(TEXT)
    shutil.copy(TINY_MODELS["flow_model"], "flow.tar.gz")
    files, check = [], Linter.check
    monkeypatch.setattr(
        Linter, "check", lambda self, target, *data: files.append(target.file) or check(self, target, *data)
    )
    return files


def check(*arguments, status=1):
    result = call("cgli", "check", *OPTIONS, *arguments, status=status)
    return result.stdout, result.stderr


def database():
    return Path(os.environ["CGLI_CACHE"], "checks/cache.db")


def test_an_unchanged_file_gives_the_same_output_without_torch_or_spacy(checked):
    first = check("a.md")
    assert 'no rule "nope"' in first[1] and check("a.md") == first and checked == ["a.md"]
    imports = run(
        "python",
        "-X",
        "importtime",
        shutil.which("cgli", path=Path(sys.executable).parent),
        "check",
        *OPTIONS,
        "a.md",
        status=1,
    )
    modules = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert imports.stdout == first[0] and "typer" in modules and not {"torch", "spacy"} & modules


@pytest.mark.parametrize(
    "change",
    [
        lambda _: Path("a.md").write_text(TEXT.replace("450", "451")),
        lambda _: Path("cgli.toml").write_text('pantry = ["salt"]'),
        lambda _: Path("cgli.toml").write_text('severity = {wrong-conversion = "error"}'),
        lambda _: Path("flow.tar.gz").write_bytes(Path("flow.tar.gz").read_bytes() + bytes(8)),
        lambda monkeypatch: monkeypatch.setattr(
            cache.cgli_allennlp, "__file__", str(Path("a.md").absolute())
        ),
    ],
    ids=["text", "pantry", "severity", "model", "code"],
)
def test_any_change_is_checked_anew(change, checked, monkeypatch):
    check("a.md")
    change(monkeypatch)
    check("a.md")
    assert checked == ["a.md"] * 2


def test_only_a_new_name_is_checked_in_a_folder_and_no_cache_checks_all(checked):
    check("a.md")
    shutil.copy("a.md", "b.md")
    assert "b.md:2:" in check("a.md", "b.md")[0]
    check("a.md", "--no-cache")
    assert checked == ["a.md", "b.md", "a.md"]


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("damage", ["garbage", "value", "pickle", "not a folder"])
def test_a_damaged_cache_changes_no_answer(damage, checked):
    first = check("a.md")
    if damage == "garbage":
        database().write_bytes(b"garbage" * 1000)
        database().with_name("cache.db-wal").unlink(missing_ok=True)
    elif damage == "not a folder":
        shutil.rmtree(database().parent)
        database().parent.touch()
    else:
        with sqlite3.connect(database()) as connection:
            if damage == "pickle":
                connection.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(Marker())])
            else:
                connection.execute("UPDATE Cache SET value = replace(value, '450', '350')")
    assert check("a.md") == first and len(checked) == 2 and not Path("unpickled").exists()
