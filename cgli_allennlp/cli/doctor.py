"""Checks an installation by using each of its parts, with no network."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import NamedTuple

import typer

from cgli_allennlp.cli.init import STARTER
from cgli_allennlp.host.environment import chosen_device
from cgli_allennlp.host.hook import PatchingFinder
from cgli_allennlp.host.setup.installation import ALLENNLP_PACKAGES, ALLENNLP_VERSION, installed_version
from cgli_allennlp.host.setup.spacy_model import MODEL_NAME, find_spacy_model
from cgli_allennlp.io.errors import InputError, located

_TINY_ARCHIVE = STARTER / "fixtures/archives/v1/propara.tar.gz"
_REINSTALL = "Install this package again, in a new environment if need be, then run `cgli setup`."


class Diagnosis(NamedTuple):
    """The result of one check: what was checked, what was found, and whether that is as it should be."""

    subject: str
    detail: str
    is_ok: bool

    def __str__(self) -> str:
        return f"{'ok  ' if self.is_ok else 'FAIL'}  {self.subject}: {self.detail}"


def doctor() -> None:
    """Check the installation and the device by running a tiny model, and say how to mend what fails."""
    is_healthy = True
    for diagnosis in diagnose():
        print(diagnosis, flush=True)
        is_healthy &= diagnosis.is_ok
    raise typer.Exit(0 if is_healthy else 1)


def diagnose(check_device: bool = True) -> Iterator[Diagnosis]:
    """Runs the checks one by one, and leaves out those that need a part that has failed.

    # Parameters

    check_device : If true, a model also runs on the device that the commands would choose.
    """
    parts = {name: partial(_allennlp_package, name) for name in ALLENNLP_PACKAGES}
    stages: list[dict[str, Callable[[], str]]] = [
        {**parts, "start-up hook": _hook, MODEL_NAME: _spacy_model},
        {"plugins": _plugins},
        {"bundled models": _bundled_models, "a tiny archive": partial(_predict, -1)},
        {"device": _device} if check_device else {},
    ]
    for checks in stages:
        is_ok = True
        for subject, check in checks.items():
            diagnosis = _run(subject, check)
            is_ok &= diagnosis.is_ok
            yield diagnosis
        if not is_ok:
            return


def _run(subject: str, check: Callable[[], str]) -> Diagnosis:
    try:
        with redirect_stdout(sys.stderr):
            return Diagnosis(subject, check(), True)
    except InputError as error:
        return Diagnosis(subject, str(error), False)
    # A broken library can raise anything.
    except Exception as error:
        return Diagnosis(subject, f"{_cause(error)}. {_REINSTALL}", False)


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}"


def _allennlp_package(name: str) -> str:
    if (version := installed_version(name)) != ALLENNLP_VERSION:
        raise InputError(f"{version or 'nothing'} is installed, not {ALLENNLP_VERSION}. Run `cgli setup`.")
    return ALLENNLP_VERSION


def _hook() -> str:
    if not any(isinstance(finder, PatchingFinder) for finder in sys.meta_path):
        raise InputError(f"cgli_allennlp.pth did not run. {_REINSTALL}")
    return "active"


def _spacy_model() -> str:
    if not find_spacy_model():
        raise InputError("it is not installed. Run `cgli setup`.")
    from cgli_allennlp.text.english import english

    return str(english().meta["version"])


def _plugins() -> str:
    from cgli_allennlp.plugin.toolkit import load_plugins

    load_plugins()
    return (
        f"loaded on torch {installed_version('torch')} and transformers {installed_version('transformers')}"
    )


def _bundled_models() -> str:
    """Only unpacks them. Loading one would download its base model."""
    from cgli_allennlp.host.features.archives import extracted_archive
    from cgli_allennlp.pretrained import model_path
    from cgli_allennlp.tasks import TASKS

    for path in map(model_path, TASKS):
        with located(path), extracted_archive(path):
            pass
    return f"all {len(TASKS)} archives are whole"


def _predict(device: int) -> str:
    from allennlp.predictors import Predictor

    from cgli_allennlp.plugin.loading import open_archive

    predictor = Predictor.from_archive(open_archive(_TINY_ARCHIVE, device))
    predictor.predict_json({"sentences": ["The ice melts."], "entities": ["ice"]})
    return "it loads and predicts"


def _device() -> str:
    import torch

    from cgli_allennlp.plugin.devices import default_device

    # The commands pass over a GPU that does not work. Here it is a failure.
    device = 0 if chosen_device() is None and torch.cuda.is_available() else default_device()
    if device < 0:
        return "the CPU"
    try:
        _predict(device)
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"cuda:{device} cannot run a model ({_cause(error)}). "
            "Install a build of torch that suits the GPU and its driver, or set CGLI_DEVICE=cpu."
        ) from None
    return f"cuda:{device}, {torch.cuda.get_device_name(device)}"
