"""JSON Lines: one object per line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.text_files import numbered_lines

JsonObject = dict[str, Any]


def parse_object(line: str) -> JsonObject:
    try:
        value = json.loads(line.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno}). "
            "Write one whole JSON object on each line."
        ) from None
    except (RecursionError, ValueError):
        raise InputError("this JSON is too deeply nested, or has a huge number. Simplify it.") from None
    if not isinstance(value, dict):
        raise InputError("this is not a JSON object. Write one object, in {braces}, on each line.")
    return value


def parse_objects(path: Path, text: str) -> Iterator[tuple[int, JsonObject]]:
    for number, line in numbered_lines(text):
        with located(path, number):
            record = parse_object(line)
        yield number, record


def string_list(record: JsonObject, key: str) -> tuple[str, ...]:
    if key not in record:
        raise InputError(f'"{key}" is missing. Add it, as a list of strings.')
    return strings(record[key], f'"{key}"')


def strings(value: object, label: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f'{label} is not a list of strings. Write it as ["first", "second"].')
    try:
        "".join(value).encode()
    except UnicodeEncodeError:
        raise InputError(f"{label} has half of a surrogate pair. Restore or remove that character.") from None
    return tuple(value)
