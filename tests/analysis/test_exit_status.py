"""Only findings make `cgli` exit 1."""

import errno
import os

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from cgli_allennlp.checks.linter import Linter
from tests.support import ROOT, call, forked

RAIN = ROOT / "samples/rain.txt"


def failing_with(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Linter, "__init__", fail)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ConfigurationError('key "model" is required'), 'key "model" is required'),
        (OSError(errno.ENOSPC, "No space"), "Check the path, its permissions and the free space."),
        (ConnectionResetError(errno.ECONNRESET, "Reset"), "Check your connection, and try again."),
        (OSError("A library's own advice."), "A library's own advice."),
        (torch.cuda.OutOfMemoryError(), "or set CGLI_DEVICE=cpu."),
        (SystemExit("A plugin gives up."), "A plugin gives up."),
    ],
)
def test_a_known_failure_is_one_line(error, message, monkeypatch):
    failing_with(monkeypatch, error)
    (line,) = call("cgli", "check", RAIN, status=2).stderr.splitlines()
    assert line.startswith("error: ") and line.endswith(message)


def test_a_missing_plugin_is_one_line():
    (line,) = call("cgli", "check", RAIN, "--include-package", "no_plugin", status=2).stderr.splitlines()
    assert line.startswith("error: --include-package no_plugin: No module named")


@pytest.mark.parametrize("error", [KeyError("a fault"), EOFError("a fault")], ids=repr)
def test_a_crash_keeps_its_traceback(error, monkeypatch, tmp_path):
    failing_with(monkeypatch, error)
    with forked("cgli", "check", RAIN, output=tmp_path / "log") as process:
        assert process.wait() == 2
    log = (tmp_path / "log").read_text()
    assert "Traceback" in log and "a fault" in log and "error: cgli has crashed" in log


def test_a_closed_pipe_is_reported_as_a_shell_would(monkeypatch):
    failing_with(monkeypatch, OSError(errno.EPIPE, os.strerror(errno.EPIPE)))
    assert call("cgli", "check", RAIN, status=141).stderr == ""
