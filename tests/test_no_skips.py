"""CI cannot stay green by skipping."""

import pytest

from tests.support import ROOT, run

TESTS = """
import pytest

@pytest.fixture
def model():
    pytest.skip("needs a model")

def test_fixture(model): ...

@pytest.mark.skipif(False, reason="runs here")
def test_body():
    pytest.importorskip("no_such_package")

@pytest.mark.skipif(True, reason="is for other machines")
def test_platform(): ...
"""


@pytest.mark.parametrize(
    ("ci", "status", "summary"), [("", 0, "4 skipped in"), ("true", 1, "1 failed, 1 skipped, 2 errors in")]
)
def test_a_skip_is_a_failure_in_ci_alone(ci, status, summary, tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole.py").write_text("import pytest; pytest.importorskip('no_such_package')")
    options = ["-p", "tests.no_skips", "--continue-on-collection-errors"]
    env = {"CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert summary in run("pytest", *options, cwd=tmp_path, env=env, status=status).stdout
