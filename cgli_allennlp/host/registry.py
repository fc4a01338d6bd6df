"""The list of patches. Each is a generator that wraps the import of one of the toolkit's modules."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from types import ModuleType

PatchBody = Callable[[ModuleType], Iterator[None]]


@dataclass(frozen=True)
class Patch:
    modules: tuple[str, ...]
    around_import: Callable[[ModuleType], AbstractContextManager[None]]


PATCHES: dict[str, Patch] = {}


def patch(*modules: str) -> Callable[[PatchBody], PatchBody]:
    """Run the code above the function's `yield` before each module's own code, and the rest after it."""

    def register(body: PatchBody) -> PatchBody:
        PATCHES[body.__name__] = Patch(modules, contextmanager(body))
        return body

    return register
