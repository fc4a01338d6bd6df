"""`cgli.toml` and `[tool.cgli]`."""

import pytest

from tests.checks.support import DEFAULT_RULES, FAULTY, check, found, write


@pytest.mark.parametrize(
    "config",
    [
        {"cgli.toml": '[severity]\nno-never = "suggestion"\nno-somehow = "off"\nno-etc = "error"'},
        {
            "pyproject.toml": '[tool.cgli]\nignore = ["no-somehow"]\n'
            'severity = {no-never = "suggestion", no-etc = "error"}'
        },
    ],
)
def test_severities_change_findings_and_turn_rules_on_and_off(config):
    write(config | {"a.md": FAULTY})
    assert found("a.md", keys=("rule", "severity")) == [
        ("no-never", "suggestion"),
        ("no-maybe", "suggestion"),
        ("no-etc", "error"),
    ]
    # The command line has the last word on which rules run.
    assert found("a.md", "--select=no-somehow,no-etc", keys=("severity",)) == ["warning", "error"]
    assert found("a.md", "--ignore=no-etc", status=0) == ["no-never", "no-maybe"]


def test_each_file_has_the_nearest_config_unless_one_is_given(monkeypatch):
    write(
        {
            "cgli.toml": 'select = ["no-never"]',
            "pyproject.toml": '[tool.cgli]\nselect = ["no-etc"]',
            "own/pyproject.toml": '[tool.cgli]\nselect = ["no-somehow"]',
            "other/pyproject.toml": "[tool.ruff]\nnot even TOML",
            "ci/strict.toml": 'select = ["no-etc"]\nexclude = ["/own"]',
        }
        | dict.fromkeys(["a.md", "other/b.md", "own/deep/c.md"], FAULTY)
    )
    assert found(".", "--ignore=not-checked") == ["no-never", "no-never", "no-somehow"]
    assert found(".", "--config=ci/strict.toml", "--ignore=not-checked") == ["no-etc", "no-etc"]
    monkeypatch.chdir("own/deep")
    assert found("c.md", "../../a.md") == ["no-somehow", "no-never"]


@pytest.mark.parametrize("paths", [[".."], ["../drafts", "../drafts/a.md", "b.old.md", "c.md", "d.md"]])
def test_ignored_paths_apply_in_folders_and_to_named_files(paths, monkeypatch):
    config = 'exclude = ["./drafts/", "*.old.md"]\n[per-file-ignores]\n"docs/c.*" = ["no-never", "no-maybe"]'
    write({"cgli.toml": config, "drafts/cgli.toml": "never read"})
    write(dict.fromkeys(["drafts/a.md", "docs/b.old.md", "docs/c.md", "docs/d.md"], FAULTY))
    monkeypatch.chdir("docs")
    assert found(*paths) == ["no-somehow", *DEFAULT_RULES]
    assert "note: passed over (excluded by the config): b.old.md" in check("b.old.md", status=0).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("selekt = []", ', line 4: this can have no key "selekt". Choose from: select, '),
        (
            'select = "no-etc"',
            ', line 4: "select" is "no-etc". Write a list of strings, such as ["unused-supply"]',
        ),
        ('ignore = [\n"no-etc",\n"nope"]', ', line 6: "ignore[1]": there is no rule "nope". Choose from: '),
        ('severity = "error"', ', line 4: "severity" is "error". Write an object'),
        ("[tool.cgli.severity]\nno-etc = [1]", ', line 5: "severity.no-etc" is [1]. Write one of: error, '),
        ('[tool.cgli.severity]\nnope = "off"', ', line 5: "severity.nope": there is no rule "nope"'),
        (
            'per-file-ignores = {"a.md" = ["nope"]}',
            ', line 4: "per-file-ignores.a.md[0]": there is no rule "nope"',
        ),
        ('exclude = ["!"]', ', line 4: "exclude[0]": "!" is not a pattern'),
        ('pantry = "salt"', ', line 4: "pantry" is "salt". Write a list of strings'),
        ("select = ]", ": this is not valid TOML: Invalid value (at line 4"),
    ],
)
def test_a_bad_config_is_refused_with_its_line_and_the_fix(settings, message):
    write({"pyproject.toml": f"[tool.ruff]\nselect = []\n[tool.cgli]\n{settings}\n", "a.md": FAULTY})
    result = check("a.md", status=2)
    assert f"pyproject.toml{message}" in result.stderr and not result.stdout


def test_a_given_config_must_exist_and_have_our_table():
    write({"pyproject.toml": "[tool.ruff]"})
    assert "has no [tool.cgli] table" in check("a.md", "--config=pyproject.toml", status=2).stderr
    assert "error: gone.toml: No such file" in check("a.md", "--config=gone.toml", status=2).stderr
