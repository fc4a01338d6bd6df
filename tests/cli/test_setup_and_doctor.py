"""`cgli setup` installs into its own environment, and both it and `cgli doctor` try the result."""

import sys
import tarfile

import pytest

from cgli_allennlp.cli import doctor
from cgli_allennlp.host.setup import installation
from cgli_allennlp.io.errors import InputError
from tests.support import call, run


@pytest.fixture
def quick(monkeypatch):
    """Leaves out the two slow checks, which the first tests run."""
    for check in ("_plugins", "_bundled_models"):
        monkeypatch.setattr(doctor, check, lambda: "left out")


def test_a_whole_installation_is_healthy(monkeypatch):
    # Debian 12's Python has no extraction filters.
    monkeypatch.delattr(tarfile, "data_filter", raising=False)
    lines = call("cgli", "doctor").stdout.splitlines()
    assert all(line.startswith("ok") for line in lines)
    assert lines[-2] == "ok    a tiny archive: it loads and predicts" and "device" in lines[-1]


def test_doctor_finds_a_library_that_breaks_allennlp_models(tmp_path):
    (tmp_path / "word2number.py").write_text("raise ModuleNotFoundError('No module named word2number')")
    shown = run("cgli", "doctor", status=1, env={"PYTHONPATH": f"{tmp_path}:{doctor.STARTER}"}).stdout
    assert "FAIL  plugins" in shown and "word2number" in shown


def test_an_archive_that_does_not_open_fails_both_commands(quick, monkeypatch):
    monkeypatch.delattr(tarfile.TarFile, "extractfile")
    assert "FAIL  a tiny archive: AttributeError" in call("cgli", "doctor", status=1).stdout
    shown = call("cgli", "setup", status=2).stderr
    assert "a tiny archive: AttributeError" in shown and "Ready" not in shown


def test_a_missing_gpu_fails_doctor_but_not_setup(quick, monkeypatch):
    def refuse():
        raise InputError("there is no such GPU. Set CGLI_DEVICE=cpu.")

    monkeypatch.setattr("cgli_allennlp.plugin.devices.default_device", refuse)
    shown = call("cgli", "doctor", status=1).stdout
    assert shown.endswith("FAIL  device: there is no such GPU. Set CGLI_DEVICE=cpu.\n")
    shown = call("cgli", "setup").stderr
    assert "Ready" in shown and "Running" not in shown


@pytest.fixture
def commands(monkeypatch):
    """Nothing is installed, and the installers' commands are only recorded."""
    commands = []
    monkeypatch.setattr(installation, "_run", lambda command: commands.append(" ".join(command)))
    monkeypatch.delenv("UV", raising=False)
    for module in (installation, doctor):
        monkeypatch.setattr(module, "installed_version", lambda _: None)
        monkeypatch.setattr(module, "find_spacy_model", lambda: None)
    return commands


def have_tools(monkeypatch, tools):
    monkeypatch.setattr(installation, "find_spec", lambda name: name in tools)
    monkeypatch.setattr(installation.shutil, "which", lambda name: name if name in tools else None)
    monkeypatch.setattr(installation.os, "access", lambda *_: True)


def test_doctor_asks_for_setup(commands):
    failures = [line for line in call("cgli", "doctor", status=1).stdout.splitlines() if "FAIL" in line]
    assert len(failures) == 3 and all(line.endswith("Run `cgli setup`.") for line in failures)


@pytest.mark.parametrize("tools", [["pip"], ["uv"], ["pip", "micromamba"], ["uv", "micromamba"]], ids=str)
def test_setup_installs_into_its_own_environment_and_checks(tools, commands, monkeypatch):
    have_tools(monkeypatch, tools)
    assert "Ready" not in call("cgli", "setup", status=2).stderr
    toolkit, model = commands
    assert toolkit.endswith("--no-deps allennlp==2.10.1 allennlp-models==2.10.1")
    own = (
        f"{sys.executable} -P -m pip install"
        if "pip" in tools
        else f"uv pip install --python {sys.executable}"
    )
    assert toolkit.startswith(own)
    if "micromamba" in tools:
        assert f"--channel conda-forge --prefix {sys.prefix}/" in model
    else:
        assert model.startswith(own) and model.endswith("/en_core_web_sm-3.8.0-py3-none-any.whl")


def test_setup_needs_an_installer(commands, monkeypatch):
    have_tools(monkeypatch, [])
    assert "-m ensurepip" in call("cgli", "setup", status=2).stderr and not commands
