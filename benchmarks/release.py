"""The earlier commit that the benchmarks compare with."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "9ba3b85"


def unpack_release(folder: Path | str) -> None:
    """Puts that commit's package into `folder`."""
    files = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "cgli_allennlp"])
    subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
