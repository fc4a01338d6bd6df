"""JSON shapes. pydantic parses, dumps and describes each from one definition, and we word its errors.

A dataclass whose fields are the JSON's keys is a shape as it stands. Any other layout is a `Shape`.
"""

import json
from dataclasses import is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticKnownError

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject

Value = TypeVar("Value")

# What the ProPara data set calls some keys. They are read wherever ours are.
_THEIR_KEYS = {"id": "para_id", "sentences": "sentence_texts", "entities": "participants"}
_SHOWN_CHARACTERS = 40
_SURROGATE = "has half of a surrogate pair. Restore or remove that character."
_KINDS = {
    "string": ("a string, in quotes", "strings"),
    "integer": ("a whole number", "whole numbers"),
    "number": ("a finite number", "numbers"),
    "boolean": ("true or false", "booleans"),
    "array": ("a list", "lists"),
    "object": ("an object, in {braces}", "objects"),
}

CONFIG = ConfigDict(
    alias_generator=AliasGenerator(
        validation_alias=lambda key: AliasChoices(key, _THEIR_KEYS[key]) if key in _THEIR_KEYS else key
    ),
    # Any constraint makes pydantic look inside a string, and so refuse half of a surrogate pair.
    str_min_length=0,
    serialize_by_alias=True,
    ser_json_inf_nan="constants",
    json_schema_serialization_defaults_required=True,
    use_attribute_docstrings=True,
    # A command builds only the shapes that it uses.
    defer_build=True,
)


class Shape(BaseModel):
    """The string below a key is its description in OpenAPI. A null is the same as no key."""

    model_config = CONFIG

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: one for key, one in given.items() if one is not None} if type(given) is dict else given


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise PydanticKnownError("int_type")
    return value


# Tables that became JSON have 2.0 or "2", which are taken too. Bounds go before this in an annotation.
WHOLE = BeforeValidator(_no_boolean)
Index = Annotated[int, Field(ge=0), WHOLE]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Strings = tuple[str, ...]
# When a key is written.
UNLESS_NONE = Field(exclude_if=lambda value: value is None)
UNLESS_EMPTY = Field(exclude_if=lambda value: not value)
NEVER_WRITTEN = Field(exclude=True)


def or_only(key: str, shape: Any) -> BeforeValidator:
    """Lets a bare string stand for the `shape` that has it under `key`."""
    return BeforeValidator(
        lambda given: {key: given} if isinstance(given, str) else given, json_schema_input_type=str | shape
    )


class ShapeError(InputError):
    def __init__(self, message: str, keys: tuple[str | int, ...] = (), value: object = None) -> None:
        super().__init__(message)
        # The way to the bad value.
        self.keys, self.value = keys, value


def parse(shape: type[Value], given: object, label: str = "") -> Value:
    """Returns `given` as a `shape`, or raises a `ShapeError` that calls it `label`."""
    adapter = _adapter(shape)  # type: ignore[arg-type]
    try:
        return adapter.validate_python(given)
    except ValidationError as errors:
        error = errors.errors()[0]
        raise ShapeError(_message(error, _schema(adapter), label), error["loc"], error["input"]) from None
    except UnicodeEncodeError:
        # pydantic cannot carry a validator's message that quotes such a string.
        raise ShapeError(f"{label or 'this'} {_SURROGATE}") from None


def dump(value: object) -> JsonObject:
    return _adapter(type(value)).dump_python(value, mode="json")  # type: ignore[arg-type]


def within(number: int, label: str, allowed: range) -> int:
    """Checks a bound that depends on the rest of the object, such as its number of sentences."""
    if number not in allowed:
        fix = f"Write a whole number from {allowed.start} to {allowed.stop - 1}."
        raise InputError(f"{label} is {number}. {fix if allowed else 'There is none to name, so remove it.'}")
    return number


@cache
def _adapter(shape: Any) -> TypeAdapter:
    has_own_config = isinstance(shape, type) and (issubclass(shape, BaseModel) or is_dataclass(shape))
    return TypeAdapter(shape, config=None if has_own_config else CONFIG)


@cache
def _schema(adapter: TypeAdapter) -> JsonObject:
    return adapter.json_schema()


def _message(error: ErrorDetails, root: JsonObject, label: str) -> str:
    """Gives the place, the cause and the fix. The fix is what the JSON Schema asks for at that place."""
    schema, path, is_reached = root, "", True
    for key in error["loc"]:
        if (inner := _inner(schema, key, root)) is None:
            is_reached = False
            break
        schema, path = inner, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}"
    place = label + path if label else f'"{path.removeprefix(".")}"' if path else "this"
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}" if path or label else str(error["ctx"]["error"])
    if error["type"] == "string_unicode":
        return f"{place} {_SURROGATE}"
    if error["type"] == "extra_forbidden":
        known = ", ".join(key for one in _choices(schema, root) for key in one.get("properties", ()))
        return f'{place} can have no key "{error["loc"][-1]}". Choose from: {known}.'
    wanted = _wanted(schema, root)
    if not is_reached:
        return f"{place} is malformed. Write {wanted}."
    if error["type"] == "missing":
        return f"{place} is missing. Add it, as {wanted}."
    shown = json.dumps(error["input"], ensure_ascii=False, default=repr, skipkeys=True)
    shown = shown if len(shown) <= _SHOWN_CHARACTERS else f"{shown[:_SHOWN_CHARACTERS]}…"
    return f"{place} is {shown.encode(errors='backslashreplace').decode()}. Write {wanted}."


def _choices(schema: JsonObject, root: JsonObject) -> list[JsonObject]:
    if "$ref" in schema:
        return _choices(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema and "type" not in schema:
        return [choice for one in schema["anyOf"] for choice in _choices(one, root)]
    return [] if schema.get("type") == "null" else [schema]


def _inner(schema: JsonObject, key: str | int, root: JsonObject) -> JsonObject | None:
    ours = next((ours for ours, theirs in _THEIR_KEYS.items() if theirs == key), key)
    for choice in _choices(schema, root):
        if isinstance(key, int):
            inner = choice.get("items")
        else:
            inner = choice.get("properties", {}).get(ours, choice.get("additionalProperties"))
        if isinstance(inner, dict):
            return inner
    return None


def _wanted(schema: JsonObject, root: JsonObject) -> str:
    wanted = " or ".join(_described(choice, root) for choice in _choices(schema, root))
    return f"{wanted}, such as {json.dumps(schema['examples'][0])}" if "examples" in schema else wanted


def _described(schema: JsonObject, root: JsonObject) -> str:
    if "enum" in schema or "const" in schema:
        return f"one of: {', '.join(map(str, schema.get('enum') or [schema['const']]))}"
    if schema.get("type") == "array":
        items = _choices(schema.get("prefixItems", [schema.get("items", {})])[0], root)
        kinds = " or ".join(_KINDS.get(item.get("type", ""), ("", "values"))[1] for item in items)
        least, most = schema.get("minItems", 0), schema.get("maxItems")
        count = f"{least} " if least == most else f"{least} to {most} " if most else ""
        return f"a list of {count or (f'{least} or more ' if least else '')}{kinds}"
    kind = _KINDS.get(schema.get("type", ""), ("another value",))[0]
    bounds = (("minimum", "from"), ("maximum", "to"))
    return " ".join([kind, *(f"{word} {schema[key]}" for key, word in bounds if key in schema)])
