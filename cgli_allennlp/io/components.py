"""Tells the author of a custom component that it returned the wrong thing, before other code trips on it."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, SupportsFloat, get_args, get_origin, get_type_hints

from cgli_allennlp.io.errors import InputError


class CheckedResults:
    """Holds each subclass's `checked_method` to the return annotation of the base that names it."""

    checked_method: str

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        name = cls.checked_method
        base = next(one for one in cls.mro() if "checked_method" in vars(one))
        if cls is not base and name in vars(cls):
            setattr(cls, name, _checked(vars(cls)[name], get_type_hints(vars(base)[name])["return"]))


class _MisfitError(Exception):
    """A result, or a part of one, is not of the kind that was promised."""


def _checked(method: Callable[..., Any], kind: Any) -> Callable[..., Any]:
    @wraps(method)
    def call_and_check(*args: Any, **kwargs: Any) -> Any:
        result = method(*args, **kwargs)
        try:
            return _as_kind(result, kind)
        except _MisfitError as misfit:
            (part,) = misfit.args
            found = f"{reprlib.repr(part)}, of type {type(part).__name__}"
            raise InputError(
                f"{method.__qualname__} must return {_name(kind)}, but "
                f"{'it returned' if part is result else 'its result holds'} {found}. Mend that method."
            ) from None

    return call_and_check


def _as_kind(value: Any, kind: Any) -> Any:
    """Any iterable will do for a list, and any number for a float."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is dict and isinstance(value, Mapping):
        return {_as_kind(key, inner[0]): _as_kind(item, inner[1]) for key, item in value.items()}
    if origin not in (None, dict) and isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_kind(item, inner[0]) for item in value]
    if origin is None and isinstance(value, SupportsFloat if kind is float else kind):
        return value
    raise _MisfitError(value)


def _name(kind: Any) -> str:
    inner = ", ".join(map(_name, get_args(kind)))
    return f"{kind.__name__}[{inner}]" if inner else str(kind.__name__)
