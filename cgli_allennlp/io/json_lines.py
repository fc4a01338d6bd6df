"""JSON Lines: one object per line."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from cgli_allennlp.io.errors import InputError, OnError, located, stop
from cgli_allennlp.io.limits import DATA_FILE_BYTES, JSON_DEPTH
from cgli_allennlp.io.text_files import Line, scan_lines, texts_of

JsonObject = dict[str, Any]

_DECODER = json.JSONDecoder()
_LAID_OUT = re.compile(r"\s*(\[\s*(\{|\]?\s*$)|\{\s*$)")
_VALUE_START = re.compile(r"[^\s,]")
# The keys of our outputs that hold a text's words, and are never null.
_TEXT_KEYS = {
    "sentences",
    "prompt",
    "title",
    "context",
    "after",
    "name",
    "text",
    "states",
    "places",
    "readings",
}


def parse_object(line: str) -> JsonObject:
    """Returns the JSON object in `line`, or raises `InputError`."""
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
    if line.count("[") + line.count("{") > JSON_DEPTH and _depth(value) > JSON_DEPTH:
        raise InputError(f"this JSON is too deeply nested: over {JSON_DEPTH} levels. Simplify it.")
    return value


def parse_line(line: Line) -> JsonObject:
    """Returns the JSON object in `line`, or raises its fault as an `InputError`."""
    if line.fault:
        raise InputError(line.fault)
    return parse_object(line.text)


def is_json(text: str) -> bool:
    """Says whether `text` starts as JSON does, and so is no table."""
    return text.lstrip().startswith(("{", "["))


def parse_objects(path: Path, text: str, on_error: OnError = stop) -> Iterator[tuple[int, JsonObject]]:
    """Yields each object in the `text` of the file at `path`, with its line number."""
    return _objects(path, starmap(Line, enumerate(io.StringIO(text, newline=""), 1)), on_error)


def stream_objects(path: Path, on_error: OnError = stop) -> Iterator[tuple[int, JsonObject]]:
    """Yields each object of the file at `path` with its line number, without reading the whole file first."""
    return _objects(path, scan_lines(path), on_error)


def _objects(path: Path, lines: Iterator[Line], on_error: OnError = stop) -> Iterator[tuple[int, JsonObject]]:
    for line in object_lines(path, lines):
        try:
            with located(path, line.number):
                record = parse_line(line)
        except InputError as error:
            on_error(error)
        else:
            yield from ((line.number, one) for one in _unbatched(record))


def _unbatched(record: JsonObject) -> list[JsonObject]:
    """`allennlp evaluate` writes a line for each batch, with its inputs and a list of our outputs."""
    batch = record.get("prediction")
    if isinstance(batch, list) and batch and all(isinstance(one, dict) for one in batch):
        return _with_nulls(batch) if "id" not in record and "format_version" in batch[0] else [record]
    return [record]


def _with_nulls(value: Any) -> Any:
    """That command writes each null as "None", which is also a word that a text may have."""
    if isinstance(value, dict):
        return {key: one if key in _TEXT_KEYS else _with_nulls(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_with_nulls, value))
    return None if value == "None" else value


def object_lines(path: Path | str, lines: Iterator[Line]) -> Iterator[Line]:
    """Yields the text of each object. A JSON array, or indented objects, may stand for JSON Lines."""
    is_first = True
    for line in lines:
        if not (line.text.strip() or line.fault):
            continue
        if is_first and _LAID_OUT.match(line.text):
            yield from _laid_out(path, line, texts_of(path, lines))
            return
        is_first = False
        yield line._replace(text=line.text.rstrip("\r\n"))


def _laid_out(path: Path | str, first: Line, rest: Iterator[str]) -> Iterator[Line]:
    """Yields each value of an array, or each indented object. Unlike JSON Lines, these are read whole."""
    is_array, whole = first.text.lstrip().startswith("["), io.StringIO(newline=None)
    for line in chain([first.text.replace("[", " ", is_array)], rest):
        whole.write(line)
        if whole.tell() > DATA_FILE_BYTES:
            raise InputError(f"{path}: this JSON is over {DATA_FILE_BYTES // 10**6} MB. Write JSON Lines.")
    text, number, counted, end = whole.getvalue(), first.number, 0, 0
    whole.close()
    while start := _VALUE_START.search(text, end):
        number, counted = number + text.count("\n", counted, start.start()), start.start()
        if is_array and start[0] == "]":
            is_array, end = False, start.end()
            continue
        try:
            end = _DECODER.raw_decode(text, counted)[1]
        except (RecursionError, ValueError) as error:
            number += text.count("\n", counted, getattr(error, "pos", counted))
            cause = getattr(error, "msg", "too deeply nested")
            raise InputError(f"{path}, line {number}: this is not JSON ({cause}). Mend it there.") from None
        yield Line(number, text[counted:end])
    if is_array:
        raise InputError(f"{path}: this JSON array has no end. Close it with ], or write JSON Lines.")


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
    return depth


def string_list(record: JsonObject, key: str) -> tuple[str, ...]:
    """Returns the list of strings that `record` must have under `key`."""
    if key not in record:
        raise InputError(f'"{key}" is missing. Add it, as a list of strings.')
    return strings(record[key], f'"{key}"')


def strings(value: object, label: str) -> tuple[str, ...]:
    """Returns `value` if it is a list of strings, and otherwise refuses it under the name `label`."""
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f'{label} is not a list of strings. Write it as ["first", "second"].')
    try:
        "".join(value).encode()
    except UnicodeEncodeError:
        raise InputError(f"{label} has half of a surrogate pair. Restore or remove that character.") from None
    return tuple(value)
