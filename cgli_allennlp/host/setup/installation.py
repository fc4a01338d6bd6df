"""Installs what pip cannot: AllenNLP without its stale pins, and spaCy's English model."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib import invalidate_caches, metadata
from importlib.util import find_spec

from cgli_allennlp.host.setup.spacy_model import CONDA_PREFIX, MODEL_NAME, MODEL_VERSION, find_spacy_model

ALLENNLP_VERSION = "2.10.1"
ALLENNLP_PACKAGES = ("allennlp", "allennlp-models")
_MODEL_RELEASE = f"{MODEL_NAME}-{MODEL_VERSION}"
# What `python -m spacy download` fetches.
MODEL_WHEEL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{_MODEL_RELEASE}/{_MODEL_RELEASE}-py3-none-any.whl"
)
_MODEL_ON_CONDA_FORGE = f"spacy-model-{MODEL_NAME}={MODEL_VERSION}"


class SetupError(RuntimeError):
    """Says that the installation is incomplete, and how to complete it."""


def installed_version(package: str) -> str | None:
    """Returns the installed version of `package`, or None if it is not installed."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def require_toolkit() -> None:
    """Raises `SetupError` unless `cgli setup` has installed AllenNLP."""
    if any(installed_version(name) != ALLENNLP_VERSION for name in ALLENNLP_PACKAGES):
        raise SetupError(f"AllenNLP {ALLENNLP_VERSION} is not installed. Run `cgli setup`.")


def install_allennlp() -> None:
    """Installs allennlp and allennlp-models, without their pins, unless they are there."""
    missing = [name for name in ALLENNLP_PACKAGES if installed_version(name) != ALLENNLP_VERSION]
    if missing:
        _install(*(f"{name}=={ALLENNLP_VERSION}" for name in missing))


def install_spacy_model() -> None:
    """Installs spaCy's English model into this Python's environment, unless it is there."""
    if find_spacy_model():
        return
    # After `pip install --user`, Python's own folder may be read-only.
    if (micromamba := shutil.which("micromamba")) and os.access(sys.prefix, os.W_OK):
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        _run([micromamba, "create", *options, "--prefix", str(CONDA_PREFIX), _MODEL_ON_CONDA_FORGE])
    else:
        # Under uv, `spacy download` would install into whichever environment is nearest.
        _install(MODEL_WHEEL)


def _install(*packages: str) -> None:
    if find_spec("pip"):
        # Without -P, a pip.py in the current folder would run.
        installer = [sys.executable, "-P", "-m", "pip", "install"]
    # `uv run` names its own executable in $UV.
    elif uv := os.environ.get("UV") or shutil.which("uv"):
        installer = [uv, "pip", "install", "--python", sys.executable]
    else:
        raise SetupError(
            f"this Python has neither pip nor uv. Run `{sys.executable} -m ensurepip`, then `cgli setup`."
        )
    _run([*installer, "--quiet", "--no-deps", *packages])


def _run(command: list[str]) -> None:
    shown = shlex.join(command)
    print(f"Running {shown}", file=sys.stderr)
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise SetupError(f"`{shown}` failed. Check its message and your connection, then run `cgli setup`.")
    # This process goes on to import what was installed.
    invalidate_caches()
