"""The list of patches. Each is a generator that wraps the import of one of AllenNLP's modules."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from types import ModuleType

from cgli_allennlp.io.errors import InputError

PatchBody = Callable[[ModuleType], Iterator[None]]


@dataclass(frozen=True)
class Patch:
    name: str
    # The first line of its docstring.
    summary: str
    modules: tuple[str, ...]
    around_import: Callable[[ModuleType], AbstractContextManager[None]]
    # AllenNLP runs without a feature.
    is_feature: bool


PATCHES: dict[str, Patch] = {}


def patches_for(module: str) -> list[Patch]:
    """Returns the patches of one of AllenNLP's modules. `CGLI_HOST=compat` leaves out the features."""
    mode = os.environ.get("CGLI_HOST", "")
    if mode not in ("", "compat"):
        raise InputError(f'CGLI_HOST is "{mode}". Set it to "compat", or unset it.')
    return [one for one in PATCHES.values() if module in one.modules and not (mode and one.is_feature)]


def patch(*modules: str) -> Callable[[PatchBody], PatchBody]:
    """Registers a patch: its code up to `yield` runs before each of the `modules`, and the rest after."""

    def register(body: PatchBody) -> PatchBody:
        is_feature = body.__module__.startswith(f"{__package__}.features.")
        summary = (body.__doc__ or "").partition("\n")[0]
        PATCHES[body.__name__] = Patch(body.__name__, summary, modules, contextmanager(body), is_feature)
        return body

    return register
