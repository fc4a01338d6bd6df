"""schema.org's `Recipe` and `HowTo`, as JSON-LD."""

import json
import json.scanner
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Marker, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.layout.html import mixed_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.headings import named_topic
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import decoded

_PROCEDURES = {"Recipe", "HowTo"}
_SUPPLY_KEYS = ("recipeIngredient", "ingredients", "supply", "tool")
_STEP_KEYS = ("recipeInstructions", "step", "steps")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_VALUE_START = re.compile(r"[\[{]")


@DocumentFormat.register("schema.org")
class SchemaOrg(DocumentFormat):
    """Reads the schema.org recipes and how-tos in a JSON-LD file."""

    suffixes = (".jsonld",)

    def read(self, data: bytes, name: str) -> Page:
        return schema_page(decoded(data, name))


def schema_page(text: str) -> Page:
    """Returns the page of a JSON-LD `text`, and refuses one with no procedure."""
    check_size(len(text), "characters of markup")
    page = embedded_page(text, 0, len(text))
    if not page.blocks:
        raise InputError('this JSON-LD has no "Recipe" or "HowTo". Give one of those.')
    return page


class _String(str):
    """Holds a JSON string, with the offsets of what stands between its quotes."""

    start: int
    end: int


def _string(text: str, start: int, strict: bool) -> tuple[_String, int]:
    value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
    string = _String(value)
    string.start, string.end = start, end - 1
    return string, end


def embedded_page(text: str, start: int, end: int) -> Page:
    """Returns the blocks of every procedure in the JSON within a range of the text."""
    # Pages often have raw line ends in their strings. Only the scanner in Python can be told of positions.
    decoder: Any = json.JSONDecoder(strict=False)
    decoder.parse_string = _string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    values = []
    try:
        while opening := _VALUE_START.search(text, start, end):
            value, start = decoder.raw_decode(text, opening.start())
            values.append(value)
        graph = _Graph(text, values)
        return Page(text, list(graph.blocks()), is_legible=False, unread=graph.unread)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not JSON ({error.msg}). Mend it there.") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("this JSON is too deeply nested, or has a huge number. Simplify it.") from None


class _Graph:
    """Holds a file's nodes, which may refer to each other by "@id"."""

    def __init__(self, text: str, values: list[Any]) -> None:
        self._text, self._nodes = text, list(_nodes(values))
        self.unread: list[Unread] = []
        self._by_id = {str(node["@id"]): node for node in self._nodes if "@id" in node and len(node) > 1}

    def blocks(self) -> Iterator[Block]:
        for node in self._nodes:
            if _types(node) & _PROCEDURES and any(key in node for key in (*_STEP_KEYS, *_SUPPLY_KEYS)):
                yield from self._as(Kind.TITLE, node.get("name") or node.get("headline"))
                yield from self._as(Kind.INTRODUCTION, node.get("description"))
                for key in _SUPPLY_KEYS:
                    supplies = self._supplies(node.get(key))
                    yield from (replace(block, is_equipment=key == "tool") for block in supplies)
                yield from self._steps([node.get(key) for key in _STEP_KEYS], count(1))

    def _members(self, value: Any) -> Iterator[Any]:
        if isinstance(value, list):
            for member in value:
                yield from self._members(member)
        elif isinstance(value, dict) and value.keys() == {"@id"}:
            # A node is read once, so that references cannot go round in a circle.
            yield from self._members(self._by_id.pop(str(value["@id"]), None))
        elif value is not None:
            yield value

    def _supplies(self, value: Any) -> Iterator[Block]:
        for member in self._members(value):
            node = member if isinstance(member, dict) else {"name": member}
            if "itemListElement" in node:
                names = list(self._as(Kind.NOTE, node.get("name")))
                group = " ".join(name.words for name in names if not named_topic(name.words))
                yield from names
                yield from (
                    replace(one, group=one.group or group) for one in self._supplies(node["itemListElement"])
                )
            elif "item" in node:
                yield from self._supplies(node["item"])
            elif blocks := list(
                self._as(Kind.SUPPLY, node.get("name") or node.get("text") or node.get("@value"))
            ):
                yield from (replace(block, amount=_amount(node)) for block in blocks)
            elif isinstance(member, dict):
                self.unread.append(Unread("A supply has no name."))

    def _steps(self, value: Any, numbers: Iterator[int], label: str | None = None) -> Iterator[Block]:
        members = list(self._members(value))
        if all(isinstance(one, dict) and str(one.get("position")).isdecimal() for one in members):
            members.sort(key=lambda one: int(one["position"]))
        for member in members:
            node = member if isinstance(member, dict) else {"text": member}
            inner = node.get("itemListElement") or node.get("item")
            if "HowToTip" in _types(node):
                yield from self._as(Kind.NOTE, node.get("text") or node.get("name"))
            elif inner and "HowToStep" not in _types(node):
                yield from self._as(Kind.HEADING, node.get("name"))
                yield from self._steps(inner, numbers, label)
            elif inner and not node.get("text"):
                yield from self._steps(inner, numbers, str(next(numbers)))
            else:
                blocks = list(
                    self._as(Kind.STEP, node.get("text") or node.get("description") or node.get("name"))
                )
                # One string with all the steps in it has only the numbers that are typed there.
                is_counted = isinstance(member, dict) or len(members) > 1
                if not blocks:
                    self.unread.append(Unread(f"Step {next(numbers)} has no text."))
                elif is_counted and not blocks[0].label:
                    number = label or str(next(numbers))
                    blocks = [replace(one, depth=one.depth + 1) for one in blocks]
                    blocks[0] = replace(blocks[0], marker=Marker.NUMBER, label=number, depth=1)
                yield from blocks

    def _as(self, kind: Kind, value: Any) -> Iterator[Block]:
        for member in self._members(value):
            string = member.get("@value") if isinstance(member, dict) else member
            if not isinstance(string, _String):
                continue
            if re.search("[\ud800-\udfff]", string):
                raise InputError("a string has half of a surrogate pair. Restore or remove that character.")
            check_size(len(string), "characters")
            origins = tuple(one.span() for one in _CHARACTER.finditer(self._text, string.start, string.end))
            for block in mixed_blocks(Rewritten(str(string), origins)):
                level = block.level or LINE_LEVEL * (kind == Kind.HEADING)
                yield replace(block, kind=block.kind or kind, level=level)


def _amount(supply: dict[str, Any]) -> str:
    """Returns the amount of a `HowToSupply` or a `PropertyValue`."""
    given = supply.get("requiredQuantity", supply)
    pieces = [given.get("value"), given.get("unitText")] if isinstance(given, dict) else [given]
    return " ".join(str(piece) for piece in pieces if isinstance(piece, str | int | float))


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _nodes(inner)


def _types(node: dict[str, Any]) -> set[str]:
    given = node.get("@type")
    return {re.split("[/:]", str(name))[-1] for name in (given if isinstance(given, list) else [given])}


def is_schema_org(record: Any) -> bool:
    """Says whether a JSON `record` holds a schema.org `Recipe` or `HowTo`."""
    return any(_types(node) & _PROCEDURES for node in _nodes(record))
