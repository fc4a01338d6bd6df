"""Registers components by name, as AllenNLP's `Registrable` does, but without loading torch."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import ClassVar, Self, TypeVar

import catalogue

from cgli_allennlp.io.errors import InputError

Subclass = TypeVar("Subclass", bound=type["Registered"])


class Registered:
    """A base names its `kind` for messages, and the package whose every file is `built_in`."""

    name: ClassVar[str]
    _registry: ClassVar[catalogue.Registry]
    _kind: ClassVar[str]
    _built_in: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", built_in: str = "") -> None:
        if kind:
            cls._registry, cls._kind, cls._built_in = catalogue.Registry([built_in]), kind, built_in

    @classmethod
    def register(cls, name: str) -> Callable[[Subclass], Subclass]:
        """Returns a decorator that adds a subclass under `name`, in place of any that has that name."""

        def add(subclass: Subclass) -> Subclass:
            # A plugin's components come after ours, so that they can take their place.
            if not subclass.__module__.startswith(cls._built_in):
                _import_all(cls._built_in)
            subclass.name = name
            cls._registry.register(name, func=subclass)
            return subclass

        return add

    @classmethod
    def registered(cls) -> dict[str, type[Self]]:
        _import_all(cls._built_in)
        return cls._registry.get_all()

    @classmethod
    def is_built_in(cls, name: str) -> bool:
        """Says whether one of our files is named after `name`, without importing it."""
        return name in {
            one.name.replace("_", "-") for one in iter_modules(import_module(cls._built_in).__path__)
        }

    @classmethod
    def by_name(cls, name: str) -> type[Self]:
        if name not in (known := cls.registered()):
            raise InputError(f'there is no {cls._kind} "{name}". Choose from: {", ".join(sorted(known))}.')
        return known[name]


def has_plugin_components() -> bool:
    return any(
        not one.__module__.startswith("cgli_allennlp.")
        for key, one in catalogue.REGISTRY.items()
        if key[0].startswith("cgli_allennlp.")
    )


@cache
def _import_all(package: str) -> None:
    for module in iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")
