"""Stubs a name that is gone, optional or slow to load, for the length of one import."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.util import find_spec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NoReturn

_ABSENT = object()


@contextmanager
def _patched(namespace: dict[str, Any], name: str, value: object) -> Iterator[None]:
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
def patched_attribute(owner: object, name: str, value: object) -> Iterator[None]:
    """Sets the attribute `name` of `owner` to `value`, and undoes that on leaving."""
    with _patched(vars(owner), name, value):
        yield


@contextmanager
def patched_module(name: str, module: object) -> Iterator[None]:
    """Makes `import name` give `module`, and undoes that on leaving."""
    with _patched(sys.modules, name, module):
        yield


@contextmanager
def deferred_imports(*names: str) -> Iterator[None]:
    """Makes imports of these modules lazy inside the block. Each loads when it is first used."""
    with ExitStack() as stack:
        for name in names:
            if name not in sys.modules:
                stack.enter_context(patched_module(name, _LazyModule(name)))
        yield


def statistics_deferred() -> AbstractContextManager[None]:
    """Defers SciPy and scikit-learn, which nltk and AllenNLP take seconds to import and seldom use."""
    sklearn = ("", ".datasets", ".feature_extraction", ".preprocessing")
    return deferred_imports("scipy", "scipy.stats", *(f"sklearn{module}" for module in sklearn))


class _LazyModule(ModuleType):
    """Stands for a module, or for a name in one."""

    def __init__(self, name: str, patched_name: str | None = None) -> None:
        super().__init__(name)
        self.__path__ = []
        self._patched_name = patched_name or name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        child = _LazyModule(f"{self.__name__}.{name}", self._patched_name)
        return child if isinstance(sys.modules.get(self._patched_name), _LazyModule) else child._real()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._real()(*args, **kwargs)

    def _real(self) -> Any:
        package = self.__name__.partition(".")[0]
        if find_spec(package) is None:
            message = f"This component needs {package}. Install it with `pip install {package}`."
            raise ModuleNotFoundError(message, name=package)
        return resolve_name(self.__name__)


def removed_class(advice: str) -> type:
    """Returns a class that can be imported, and that raises an error with `advice` when it is used."""

    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise RuntimeError(advice)

    return type("Removed", (), {"__init__": refuse, "get_token": staticmethod(refuse)})
