"""The hook, run by pre-commit itself from a local repository."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.checks.support import CLEAN, write
from tests.support import ROOT, run

MANIFEST = ROOT / ".pre-commit-hooks.yaml"
NO_SCALE = "1. The water heats to 80 degrees.\n"


def committed(folder):
    """Makes a repository of the folder, and returns its commit."""
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ("init", "add .", "commit --no-gpg-sign --no-verify -m test", "rev-parse HEAD"):
        output = subprocess.check_output([*git, *command.split()], text=True)
    return output.strip()


def test_the_hook_checks_the_procedures_in_one_process(tmp_path):
    environment = {
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'examples'}",
    }
    run("pre-commit", "validate-manifest", MANIFEST, env=environment)
    write({f"hooks/{MANIFEST.name}": MANIFEST.read_text()})
    hook = {"id": "cgli-check", "args": ["--kind=process", "--include-package=my_plugin"]}
    repository = {"repo": str(tmp_path / "hooks"), "rev": committed("hooks"), "hooks": [hook]}
    pages = {
        ".pre-commit-config.yaml": json.dumps({"repos": [repository]}),
        "cgli.toml": 'exclude = ["drafts/"]',
        "index.md": "# Index\n",
        **dict.fromkeys(["water.md", "README.md", "drafts/a.md", ".github/a.md", "a.py"], NO_SCALE),
        # pre-commit would share out this many files between processes.
        **{f"rain{number}.md": CLEAN for number in range(8)},
    }
    write({f"site/{name}": text for name, text in pages.items()})
    committed("site")
    shown = run("pre-commit", "run", "--all-files", cwd="site", env=environment, status=1).stdout
    assert "water.md:1:4: warning [missing-scale]" in shown
    assert "Found 1 warning in 9 documents. Passed over 3 paths." in shown
