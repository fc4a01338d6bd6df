"""What reaches standard error."""

import logging
import sys
from pathlib import Path

import pytest

from cgli_allennlp.cli.log import show_warnings
from tests.support import TINY_MODELS, TINY_OPTIONS, call

RED = "\x1b[31m"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("analyze", f"a{RED}red.zzz", f"b{RED}red.md", *TINY_OPTIONS), 2),
        (("check", ".", "--flow-model", TINY_MODELS["flow_model"]), 0),
        (("export", "propara", f"x{RED}red.tsv"), 2),
        (("mine", f"a{RED}red.zzz", "--workers", 1), 2),
        (("init", f"d{RED}red"), 0),
    ],
)
def test_a_file_name_cannot_control_the_terminal(arguments, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(f"a{RED}red.zzz").write_text("Boil the water.")
    Path("rain.md").write_text("Rain falls.")
    shown = call("cgli", *arguments, status=status).stderr
    assert " [31mred" in shown and RED not in shown


def test_each_warning_is_shown_once(capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    monkeypatch.setattr(logging.getLogger("library"), "handlers", [logging.StreamHandler(sys.stderr)])
    show_warnings()
    logging.getLogger("library.http").warning("Retrying.")
    logging.getLogger("quiet").warning("Two\nlines.")
    assert capsys.readouterr().err == "Retrying.\nwarning: Two\nlines.\n"
