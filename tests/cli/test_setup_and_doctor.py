import pytest

from cgli_allennlp.host.setup import diagnosis, installation
from tests.support import run


def test_a_whole_installation_needs_nothing(tmp_path):
    assert "Running" not in run("cgli", "setup").stderr
    findings = run("cgli", "doctor", cwd=tmp_path).stdout.splitlines()
    assert len(findings) == 5 and all(finding.startswith("ok") for finding in findings)


def test_doctor_finds_a_library_that_breaks_allennlp_models(tmp_path):
    (tmp_path / "word2number.py").write_text("raise ModuleNotFoundError('No module named word2number')")
    shown = run("cgli", "doctor", status=1, env={"PYTHONPATH": str(tmp_path)}).stdout
    assert "FAIL  plugins" in shown and "word2number" in shown


def test_doctor_asks_for_setup(monkeypatch):
    monkeypatch.setattr(diagnosis, "installed_version", lambda _: None)
    monkeypatch.setattr(diagnosis, "find_spacy_model", lambda: None)
    fixes = {finding.subject: finding.fix for finding in diagnosis.diagnose() if finding.fix}
    assert fixes == dict.fromkeys(["allennlp", "allennlp-models", "en_core_web_sm"], "Run `cgli setup`.")


@pytest.mark.parametrize(
    ("micromamba", "expected"), [(None, "spacy download"), ("micromamba", "conda-forge")]
)
def test_setup_installs_the_toolkit_without_its_pins(micromamba, expected, monkeypatch):
    commands = []
    monkeypatch.setattr(installation, "_run", lambda command: commands.append(" ".join(command)))
    monkeypatch.setattr(installation, "installed_version", lambda _: None)
    monkeypatch.setattr(installation, "find_spacy_model", lambda: None)
    monkeypatch.setattr(installation.shutil, "which", lambda _: micromamba)
    installation.install_toolkit(), installation.install_spacy_model()
    assert commands[0].endswith("--no-deps allennlp==2.10.1 allennlp-models==2.10.1")
    assert expected in commands[1]
