"""Checks an installation the way the stock commands will meet it."""

import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from cgli_allennlp.host.hook import ToolkitFinder
from cgli_allennlp.host.setup.installation import TOOLKIT_PACKAGES, TOOLKIT_VERSION, installed_version
from cgli_allennlp.host.setup.spacy_model import MODEL_NAME, find_spacy_model

_REINSTALL = "Install this package again with pip, then run `cgli setup`."

# The toolkit only logs a plugin that fails to import, so ask for a component of each.
_LOAD_PLUGINS = """
from allennlp.common.util import import_module_and_submodules
from allennlp.common.plugins import import_plugins
from allennlp.models import Model
import_plugins()
Model.by_name("cgli")
import_module_and_submodules("allennlp_models")
Model.by_name("transformer_qa")
import torch, transformers
device = torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU"
print(f"torch {torch.__version__} on {device}, transformers {transformers.__version__}")
"""


class Diagnosis(NamedTuple):
    subject: str
    detail: str
    # None if all is well.
    fix: str | None = None


def diagnose() -> Iterator[Diagnosis]:
    diagnoses = [*map(_toolkit_package, TOOLKIT_PACKAGES), _hook()]
    yield from diagnoses
    if not any(one.fix for one in diagnoses):
        yield _in_new_process("plugins", _LOAD_PLUGINS)
    if model := find_spacy_model():
        yield _in_new_process(MODEL_NAME, f"import spacy; print(spacy.load({model!r}).meta['version'])")
    else:
        yield Diagnosis(MODEL_NAME, "not installed", "Run `cgli setup`.")


def _toolkit_package(name: str) -> Diagnosis:
    version = installed_version(name)
    return Diagnosis(
        name, version or "not installed", None if version == TOOLKIT_VERSION else "Run `cgli setup`."
    )


def _hook() -> Diagnosis:
    if any(isinstance(finder, ToolkitFinder) for finder in sys.meta_path):
        return Diagnosis("start-up hook", "active")
    return Diagnosis("start-up hook", "cgli_allennlp.pth did not run", _REINSTALL)


def _in_new_process(subject: str, code: str) -> Diagnosis:
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    if result.returncode:
        return Diagnosis(subject, result.stderr.strip().rpartition("\n")[2], _REINSTALL)
    return Diagnosis(subject, result.stdout.strip())
