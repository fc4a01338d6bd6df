"""Starts the toolkit for one of our commands."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache

import torch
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
    """Imports the toolkit's plugins and the user's own `packages`, which registers their components."""
    _import_plugins_once()
    for package in packages:
        try:
            import_module_and_submodules(package)
        except ModuleNotFoundError as error:
            raise InputError(
                f"--include-package {package}: {error}. "
                "Install that module, or run this from the folder that holds it."
            ) from None


@contextmanager
def toolkit(packages: Iterable[str] = ()) -> Iterator[None]:
    """Loads the plugins and `packages`, and keeps the toolkit's log off standard output."""
    excepthook = sys.excepthook
    try:
        with redirect_stdout(sys.stderr):
            load_plugins(packages)
            yield
    except ConfigurationError as error:
        raise InputError(str(error)) from None
    except torch.cuda.OutOfMemoryError:
        raise InputError("the GPU is out of memory. Use smaller batches, or set CGLI_DEVICE=cpu.") from None
    finally:
        sys.excepthook = excepthook
