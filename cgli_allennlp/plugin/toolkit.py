"""Starts the toolkit for one of our commands."""

import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path

import torch
from allennlp.common import plugins
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import push_python_path

from cgli_allennlp.host.features.archives import every_archive_checked
from cgli_allennlp.host.features.integration import workers_loading
from cgli_allennlp.host.features.start_up import collector_paused
from cgli_allennlp.io.errors import InputError

_INSTALLED_PLUGINS = ("allennlp", "allennlp_models", "cgli_allennlp")
# The toolkit leaves these out too: they are deprecated, are scripts, or need an optional library.
_NO_COMPONENTS = ("allennlp.sanity_checks", "allennlp.tools", "allennlp.confidence_checks.task_checklists")


def load_plugins(packages: Iterable[str] = ()) -> None:
    """Registers the components of the toolkit, of this package and of the user's own `packages`.

    The toolkit's `import_plugins` would also run code from the current folder, which may be anyone's.
    """
    _import_installed(*_INSTALLED_PLUGINS)
    load_own_plugins(packages)


def load_own_plugins(packages: Iterable[str] = ()) -> None:
    """Registers only the user's own components. Whoever opens an archive loads what that needs."""
    _import_global_plugins()
    for package in packages:
        _import_installed(*_INSTALLED_PLUGINS)
        try:
            _import_named_package(package)
        except ModuleNotFoundError as error:
            raise InputError(
                f"--include-package {package}: {error}. "
                "Install that module, or run this from the folder that holds it."
            ) from None


def load_task(task: str) -> None:
    """Registers the components that one task's bundled model is made of, which saves seconds."""
    _import_installed("cgli_allennlp.modules", f"cgli_allennlp.{task}")


@cache
def _import_installed(*packages: str) -> None:
    with collector_paused():
        for package in packages:
            _import_whole(package)


@cache
def _import_global_plugins() -> None:
    """The user wrote this list, in their home folder."""
    if Path(plugins.GLOBAL_PLUGINS_FILENAME).is_file():
        _import_installed(*_INSTALLED_PLUGINS)
        for name in plugins.discover_file_plugins(plugins.GLOBAL_PLUGINS_FILENAME):
            try:
                import_module(name)
            except ModuleNotFoundError as error:
                raise InputError(
                    f"{plugins.GLOBAL_PLUGINS_FILENAME}: {error}. Install {name}, or remove its line."
                ) from None


def _import_named_package(package: str) -> None:
    """The current folder is trusted only if it holds the package that the user named."""
    invalidate_caches()
    folder = str(Path.cwd())
    if PathFinder.find_spec(package.partition(".")[0], [folder]) is None:
        _import_whole(package)
        return
    with push_python_path(folder):
        _import_whole(package)
    # The package may import its neighbours later, and so may a worker process.
    if folder not in sys.path:
        sys.path.append(folder)


def _import_whole(package: str) -> None:
    """Does what `import_module_and_submodules` does, without putting the current folder on the path."""
    for _, name, _ in pkgutil.iter_modules(getattr(import_module(package), "__path__", [])):
        if not name.startswith(("_", "test")) and f"{package}.{name}" not in _NO_COMPONENTS:
            _import_whole(f"{package}.{name}")


@contextmanager
def toolkit(
    packages: Iterable[str] = (), loading: Callable[[list[str]], None] = load_plugins
) -> Iterator[None]:
    """Loads the plugins and `packages`, and keeps the toolkit's log off standard output."""
    excepthook = sys.excepthook
    # A spawned worker starts as `python -c`, which would import even `signal` from the current folder.
    environment = {} if "PYTHONSAFEPATH" in os.environ else {"PYTHONSAFEPATH": "1"}
    os.environ.update(environment)
    try:
        load = partial(loading, list(packages))
        with redirect_stdout(sys.stderr), workers_loading(load), every_archive_checked():
            load()
            yield
    except ConfigurationError as error:
        raise InputError(str(error)) from None
    except torch.cuda.OutOfMemoryError:
        raise InputError("the GPU is out of memory. Use smaller batches, or set CGLI_DEVICE=cpu.") from None
    finally:
        sys.excepthook = excepthook
        for name in environment:
            del os.environ[name]
