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


class Finding(NamedTuple):
    subject: str
    detail: str
    # None if all is well.
    fix: str | None = None


def diagnose() -> Iterator[Finding]:
    findings = [*map(_toolkit_package, TOOLKIT_PACKAGES), _hook()]
    yield from findings
    if not any(finding.fix for finding in findings):
        yield _in_new_process("plugins", _LOAD_PLUGINS)
    if model := find_spacy_model():
        yield _in_new_process(MODEL_NAME, f"import spacy; print(spacy.load({model!r}).meta['version'])")
    else:
        yield Finding(MODEL_NAME, "not installed", "Run `cgli setup`.")


def _toolkit_package(name: str) -> Finding:
    version = installed_version(name)
    return Finding(
        name, version or "not installed", None if version == TOOLKIT_VERSION else "Run `cgli setup`."
    )


def _hook() -> Finding:
    if any(isinstance(finder, ToolkitFinder) for finder in sys.meta_path):
        return Finding("start-up hook", "active")
    return Finding("start-up hook", "cgli_allennlp.pth did not run", _REINSTALL)


def _in_new_process(subject: str, code: str) -> Finding:
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    if result.returncode:
        return Finding(subject, result.stderr.strip().rpartition("\n")[2], _REINSTALL)
    return Finding(subject, result.stdout.strip())
