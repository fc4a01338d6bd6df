"""Differences between the releases of transformers that we support."""

import inspect
from typing import Any


def cache_argument(body: Any) -> str | None:
    """What a model calls its key-value cache, if it has one. The name changed within version 5."""
    parameters = inspect.signature(body.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in parameters), None)
