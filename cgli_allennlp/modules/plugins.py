"""Loads the toolkit's plugins, which takes seconds each time."""

from collections.abc import Iterable
from functools import cache

from allennlp.common.plugins import import_plugins
from allennlp.common.util import import_module_and_submodules

_import_plugins_once = cache(import_plugins)


def load_plugins(packages: Iterable[str] = ()) -> None:
    _import_plugins_once()
    for package in packages:
        import_module_and_submodules(package)
