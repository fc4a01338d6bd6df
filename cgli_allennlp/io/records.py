"""What the JSON objects of every task have in common."""

import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal, Protocol, TypeVar

from pydantic import ConfigDict, PlainValidator, model_validator
from pydantic_core import PydanticKnownError

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, strings
from cgli_allennlp.io.shapes import Shape, Strings, parse

FORMAT_VERSION = 1

Identifier = str | int | float | None


def _is_id(value: object) -> bool:
    # Python reads NaN and 1e999 as numbers, which JSON cannot write back.
    is_finite = not isinstance(value, float) or math.isfinite(value)
    return isinstance(value, Identifier) and not isinstance(value, bool) and is_finite


def _id(value: object) -> object:
    if not _is_id(value):
        raise PydanticKnownError("string_type")
    return value


class Record(Shape):
    """Is the base of the shapes that stand on a line of their own."""

    format_version: Literal[1] = 1
    id: Annotated[Identifier, PlainValidator(_id, json_schema_input_type=str | float | None)] = None
    """An answer repeats its input's id."""

    @model_validator(mode="before")
    @classmethod
    def _readable(cls, given: Any) -> Any:
        if type(given) is dict:
            if (version := given.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
                raise InputError(
                    f"this release reads format_version {FORMAT_VERSION}, not {version}. Upgrade it."
                )
            if has_failed(given):
                raise InputError(f"this input failed ({given['error']}) Mend it, and run that command again.")
        return given


class TextInput(Record):
    """A text, whole or in sentences."""

    model_config = ConfigDict(
        json_schema_extra={"anyOf": [{"required": ["text"]}, {"required": ["sentences"]}]}
    )

    text: str | None = None
    """Plain text or Markdown, which is split into a title, supplies and sentences."""
    sentences: Strings | None = None
    """The steps, which are taken as they stand. Give these or `text`."""
    title: str = ""
    prompt: str = ""
    """The question that a paragraph answers."""


class PassageInput(TextInput):
    """A process or a story, and the things in it whose states are wanted."""

    entities: Strings | None = None
    """The things to track, with `;` between one thing's names. By default they are found in the text."""


class InstructionsInput(TextInput):
    """A set of instructions, such as a recipe."""

    supplies: Strings | None = None
    """The lines of its list of ingredients or parts."""


class DocumentInput(PassageInput, InstructionsInput):
    """Instructions, a described process or a story."""


class Identified(Protocol):
    """Describes an item that has an id, and a label by which messages name it."""

    @property
    def id(self) -> Identifier: ...

    @property
    def label(self) -> str: ...


@dataclass(frozen=True)
class Input:
    """Is the base of what an instance holds: a paragraph, an example, a gap or a procedure."""

    def to_json(self) -> JsonObject:
        """Returns the input that `allennlp evaluate` writes beside a prediction."""
        return asdict(self)


Item = TypeVar("Item", bound=Identified)


def label_for(kind: str, identifier: object) -> str:
    """Returns what messages call the input of this `kind` that has this `identifier`."""
    return f"the {kind} with no id" if identifier is None else f'{kind} "{identifier}"'


def failure_record(identifier: object, error: str) -> JsonObject:
    """Returns the object that stands in the output for an input that failed."""
    return {"format_version": FORMAT_VERSION, "id": identifier, "error": error}


def has_failed(record: JsonObject) -> bool:
    return "error" in record and record.keys() <= {"format_version", "id", "error"}


def checked_id(record: JsonObject) -> Identifier:
    """Returns the record's id, once its format is known to be one that this release reads."""
    return parse(Record, record).id


def given_id(record: JsonObject) -> Identifier:
    """Returns the id of a `record` that may be faulty, or None if it has no usable one."""
    identifier = record.get("id", record.get("para_id"))
    return identifier if _is_id(identifier) else None


def optional_string(record: JsonObject, key: str) -> str:
    """Returns the string that `record` has under `key`, which is empty if it has none."""
    value = record.get(key) or ""
    if not isinstance(value, str):
        raise InputError(f'"{key}" is not a string. Write it in quotes, or leave it out.')
    return strings([value], f'"{key}"')[0]


def whole_number(value: object, label: str, allowed: range) -> int:
    """Returns `value` as an `allowed` integer, or refuses it under the name `label`."""
    # Tables that became JSON have 2.0 or "2".
    if isinstance(value, float | str) and re.fullmatch(r"[0-9]{1,9}(\.0*)?", str(value)):
        value = int(float(value))
    if isinstance(value, bool) or not isinstance(value, int) or value not in allowed:
        raise InputError(
            f"{label} is {value!r}. Write a whole number from {allowed.start} to {allowed.stop - 1}."
        )
    return value


def optional_number(record: JsonObject, key: str) -> float | None:
    """Returns the finite number that `record` has under `key`, or None if it has none."""
    value = record.get(key)
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300
    ):
        raise InputError(f'"{key}" is {value!r}. Write a finite number.')
    return value


def object_list(record: JsonObject, key: str) -> list[JsonObject]:
    """Returns the list of objects that `record` must have under `key`."""
    value = record.get(key)
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f'"{key}" is missing, or is not a list of objects. Write it as [{{...}}, {{...}}].')
    return value


def id_key(identifier: Identifier) -> str:
    """Returns what ids are matched by. A table that has been through pandas may have 21.0 for 21."""
    return re.sub(r"^([0-9]+)\.0$", r"\1", str(identifier))


def index_by_id(items: Iterable[Item], kind: str, role: str) -> dict[str, Item]:
    """Returns the `items` by id, and refuses a missing or repeated id. Messages use `kind` and `role`."""
    indexed: dict[str, Item] = {}
    for item in items:
        if item.id is None:
            raise InputError(f'a {kind} of the {role} has no id. Give every {kind} an "id".')
        key = id_key(item.id)
        if key in indexed:
            raise InputError(f"{item.label} is in the {role} twice. Give each {kind} its own id.")
        indexed[key] = item
    return indexed


def paired_by_id(predictions: Iterable[Item], gold: Iterable[Item], kind: str) -> list[tuple[Item, Item]]:
    """Pairs each prediction with its gold item. Neither side may have one that the other lacks."""
    predicted, answers = index_by_id(predictions, kind, "predictions"), index_by_id(gold, kind, "gold")
    for key, item in answers.items():
        if key not in predicted:
            raise InputError(f"{item.label} has no prediction. Predict every {kind} of the gold file.")
    for key, item in predicted.items():
        if key not in answers:
            raise InputError(f"{item.label} is not in the gold. Name the file that was predicted.")
    if not answers:
        raise InputError(f"there is no {kind} to score. Check the files.")
    return [(predicted[key], answer) for key, answer in answers.items()]
