"""Lends a name that a library no longer has, for the length of one import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NoReturn

_ABSENT = object()


@contextmanager
def _lent(namespace: dict[str, Any], name: str, value: object) -> Iterator[None]:
    original = namespace.get(name, _ABSENT)
    namespace[name] = value
    try:
        yield
    finally:
        if original is _ABSENT:
            del namespace[name]
        else:
            namespace[name] = original


@contextmanager
def lent_attribute(module: ModuleType, name: str, value: object) -> Iterator[None]:
    with _lent(vars(module), name, value):
        yield


@contextmanager
def lent_module(name: str, module: object) -> Iterator[None]:
    with _lent(sys.modules, name, module):
        yield


class ModuleOnDemand(ModuleType):
    """Stands for a module, and imports the real one when one of its names is first used."""

    def __init__(self, name: str, *children: "ModuleOnDemand") -> None:
        super().__init__(name)
        self.__path__ = []
        for child in children:
            setattr(self, child.__name__.rpartition(".")[2], child)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        from importlib import import_module

        try:
            return getattr(import_module(self.__name__), name)
        except ModuleNotFoundError as error:
            package = self.__name__.partition(".")[0]
            message = f"This component needs {package}. Install it with `pip install {package}`."
            raise ModuleNotFoundError(message, name=package) from error


def removed_class(advice: str) -> type:
    """A class that can be imported, and that explains itself when it is used."""

    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise RuntimeError(advice)

    return type("Removed", (), {"__init__": refuse, "get_token": staticmethod(refuse)})
