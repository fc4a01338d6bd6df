"""`cgli check` on described processes, which need no model, so that only the test rules find anything."""

import json
from pathlib import Path

from tests.support import call

CLEAN = "1. Rain falls.\n2. The river rises.\n"
# One error, one warning and one suggestion, and a word for the rule that is off by default.
FAULTY = "1. Rain falls.\n2. The river never rises.\n3. The sea somehow warms.\n4. Clouds maybe form, etc.\n"
DEFAULT_RULES = ["no-never", "no-somehow", "no-maybe"]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, newline="")


def check(*arguments, status=1):
    return call("cgli", "check", "--kind=process", *arguments, status=status)


def found(*arguments, keys=("rule",), status=1):
    """Each finding's values for the keys, or its value if there is one key."""
    lines = check("--format=json", *arguments, status=status).stdout.splitlines()
    rows = [tuple(json.loads(line)[key] for key in keys) for line in lines]
    return [row[0] for row in rows] if len(keys) == 1 else rows
