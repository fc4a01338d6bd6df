"""Tells this package's models, and what builds on them, from other people's."""

import sys
from typing import Any


def is_ours(thing: object) -> bool:
    """Says whether a class, or an object's class, is this package's or inherits from one that is."""
    return any(map(is_defined_here, (thing if isinstance(thing, type) else type(thing)).__mro__))


def is_defined_here(kind: type) -> bool:
    return kind.__module__.startswith("cgli_allennlp.")


def is_our_config(config: Any) -> bool:
    """Says whether a training config has one of our models or readers. It imports nothing that is named."""
    from allennlp.data import DatasetReader
    from allennlp.models import Model

    for key, slot in (("model", Model), ("dataset_reader", DatasetReader)):
        name = part.get("type") if isinstance(part := config.get(key), dict) else part
        if isinstance(name, str) and is_ours(loaded_class(slot, name)):
            return True
    return False


def loaded_class(slot: Any, name: str) -> type | None:
    """Returns the subclass of `slot` that is registered as `name`, or loaded under that dotted name."""
    if registered := slot._registry[slot].get(name):
        return registered[0]
    module, _, attribute = name.rpartition(".")
    # Not `getattr`, which makes a lazy module import what it is asked for.
    found = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
    return found if isinstance(found, type) and issubclass(found, slot) else None
