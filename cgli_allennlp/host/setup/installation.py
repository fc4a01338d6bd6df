"""Installs what pip cannot: the toolkit without its stale pins, and spaCy's English model."""

import shutil
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec

from cgli_allennlp.host.setup.spacy_model import CONDA_PREFIX, MODEL_NAME, find_spacy_model

TOOLKIT_VERSION = "2.10.1"
TOOLKIT_PACKAGES = ("allennlp", "allennlp-models")


class SetupError(RuntimeError):
    pass


def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def require_toolkit() -> None:
    if any(installed_version(name) != TOOLKIT_VERSION for name in TOOLKIT_PACKAGES):
        raise SetupError(f"AllenNLP {TOOLKIT_VERSION} is not installed. Run `cgli setup`.")


def install_toolkit() -> None:
    missing = [name for name in TOOLKIT_PACKAGES if installed_version(name) != TOOLKIT_VERSION]
    if missing:
        _run([*_installer(), "--no-deps", *(f"{name}=={TOOLKIT_VERSION}" for name in missing)])


def install_spacy_model() -> None:
    if find_spacy_model():
        return
    if micromamba := shutil.which("micromamba"):
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        _run([micromamba, "create", *options, "--prefix", str(CONDA_PREFIX), f"spacy-model-{MODEL_NAME}=3.8"])
    else:
        _run([sys.executable, "-m", "spacy", "download", MODEL_NAME])


def _installer() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", "--quiet"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    raise SetupError("this Python has neither pip nor uv. Run `python -m ensurepip`, then `cgli setup`.")


def _run(command: list[str]) -> None:
    shown = " ".join(command)
    print(f"Running {shown}", file=sys.stderr)
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise SetupError(f"`{shown}` failed. Check its message and your connection, then run `cgli setup`.")
