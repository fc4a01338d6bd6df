"""No output replaces an input or is read back as one, and limits are checked before a model runs."""

import os
import sys

import pytest

from cgli_allennlp.documents.reading import read_documents
from tests.support import TINY_OPTIONS, call, read_jsonl


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.md").write_text("Put the dough in a tin.")
    return tmp_path


def test_an_input_in_a_folder_is_not_replaced(folder):
    result = call("cgli", "analyze", folder, "-o", folder / "a.md", *TINY_OPTIONS, status=2)
    assert "would replace an input" in result.stderr
    assert (folder / "a.md").read_text() == "Put the dough in a tin."


def test_outputs_in_the_input_folder_are_not_read_back(folder):
    for name in ("out.html", "out.txt", "out.jsonl", "out.jsonl"):
        call("cgli", "analyze", folder, "-o", folder / name, "--no-references", *TINY_OPTIONS)
    assert [record["id"] for record in read_jsonl(folder / "out.jsonl")] == [str(folder / "a.md")]


def test_redirected_output_is_not_read(folder, monkeypatch):
    with (folder / "z.jsonl").open("w") as output:
        print('{"text": "Mix it."}', file=output, flush=True)
        monkeypatch.setattr(sys, "stdout", output)
        assert [document.id for document in read_documents(folder)] == [str(folder / "a.md")]
        assert "the output is going to this file" in next(read_documents(folder / "z.jsonl")).error


def test_a_run_in_which_everything_fails_leaves_the_old_output(tmp_path):
    (tmp_path / "bad.jsonl").write_text("{}")
    (tmp_path / "old.txt").write_text("Old results")
    call("cgli", "analyze", tmp_path / "bad.jsonl", "-o", tmp_path / "old.txt", *TINY_OPTIONS, status=2)
    assert (tmp_path / "old.txt").read_text() == "Old results"


def test_a_subfolder_that_cannot_be_opened_is_a_failure(folder, monkeypatch):
    (folder / "locked").mkdir()
    scan = os.scandir

    # Permissions would not stop a test that runs as root.
    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return scan(path)

    monkeypatch.setattr(os, "scandir", refusing)
    failure, document = read_documents(folder)
    assert "locked: Permission denied" in failure.error
    assert document.steps


def test_a_sentence_that_no_encoder_holds_is_refused_by_its_own_number(tmp_path):
    (tmp_path / "a.txt").write_text("1. Mix.\n13. Stir" + " on" * 2700)
    result = call("cgli", "analyze", tmp_path / "a.txt", *TINY_OPTIONS, status=2)
    assert "a.txt, line 2: step 13 has 2,701 words" in result.stderr
