"""Starts the toolkit for one of our commands."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache

from allennlp.common.checks import ConfigurationError
from allennlp.common.plugins import DEFAULT_PLUGINS, import_plugins
from allennlp.common.util import import_module_and_submodules

from cgli_allennlp.io.errors import InputError


@cache
def _import_plugins_once() -> None:
    """Imports the default plugins, which takes seconds each time."""
    import_plugins()
    # This package is not among them under CGLI_HOST=compat.
    if "cgli_allennlp" not in DEFAULT_PLUGINS:
        import_module_and_submodules("cgli_allennlp")


def load_plugins(packages: Iterable[str] = ()) -> None:
    _import_plugins_once()
    for package in packages:
        import_module_and_submodules(package)


@contextmanager
def toolkit(packages: Iterable[str] = ()) -> Iterator[None]:
    """Load the plugins, and keep the toolkit to our commands' habits: no log on standard output."""
    excepthook = sys.excepthook
    try:
        with redirect_stdout(sys.stderr):
            load_plugins(packages)
            yield
    except ConfigurationError as error:
        raise InputError(str(error)) from None
    finally:
        sys.excepthook = excepthook
