"""What a Word document's styles and list definitions say about a paragraph or a run."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from cgli_allennlp.documents.layout.numbering import numeral

# A longer run that is moved up is no exponent.
_POWER_CHARACTERS = 4
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class ListItem(NamedTuple):
    """Holds how deep a paragraph is nested in lists, and its number."""

    depth: int
    # A bullet has none.
    label: str | None


@cache
def tag(name: str) -> str:
    """Returns the full XML name of one of Word's elements."""
    return f"{{http://schemas.openxmlformats.org/wordprocessingml/2006/main}}{name}"


def local_name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


def value(element: Any, *path: str, missing: str = "") -> str:
    """Returns the value of the property at a path. A switch that is there with no value is on."""
    found = None if element is None else element.find("/".join(map(tag, path)))
    return missing if found is None else found.get(tag("val"), "1")


class WordStyles:
    """Counts list items as Word does, so it must be asked about each paragraph once, in order."""

    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = {style.get(tag("styleId")): style for style in styles.iter(tag("style"))}
        self._lists = {one.get(tag("numId")): one for one in numbering.iter(tag("num"))}
        self._definitions = {one.get(tag("abstractNumId")): one for one in numbering.iter(tag("abstractNum"))}
        # Lists with one definition share their counts, by level, until one of them restarts.
        self._counts: dict[str, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()

    def heading_level(self, paragraph: Any) -> int | None:
        """Returns 0 for the title, and None for a paragraph that is no heading."""
        for source in self._inherited(paragraph):
            name, outline = value(source, "name").lower(), value(source, "pPr", "outlineLvl")
            if found := re.fullmatch(r"title|subtitle|heading ?(\d)", name):
                return int(found[1] or 0) if name != "subtitle" else 9
            if outline.isdigit():
                return int(outline) + 1 if outline != "9" else None
        return None

    def is_contents(self, paragraph: Any) -> bool:
        return any(re.fullmatch(r"toc \d", value(one, "name").lower()) for one in self._inherited(paragraph))

    def is_on(self, run: Any, switch: str) -> bool:
        return self._of_run(run, switch) not in ("", "0", "false", "off")

    def is_raised(self, run: Any) -> bool:
        # The height is in half points, or has a unit. Less than two points only adjusts the line.
        height = re.fullmatch(r"([\d.]+)(pt)?", self._of_run(run, "position"))
        is_moved = height is not None and float(height[1]) >= (2 if height[2] else 4)
        is_short = len("".join(run.itertext()).strip()) <= _POWER_CHARACTERS
        return self._of_run(run, "vertAlign") == "superscript" or (is_moved and is_short)

    def _of_run(self, run: Any, name: str) -> str:
        sources = self._inherited(run, "rPr", "rStyle")
        return next(filter(None, (value(one, "rPr", name) for one in sources)), "")

    def list_item(self, paragraph: Any) -> ListItem | None:
        """Counts `paragraph` and returns it as a list item, or returns None if it is in no list."""
        list_id, level = self._property(paragraph, "numId"), int(self._property(paragraph, "ilvl") or 0)
        if list_id not in self._lists:
            return None
        # Word's "List Number 2" is a list of its own, and only its name says that it is nested.
        nested = re.fullmatch(r"List(?:Bullet|Number)(\d)", value(paragraph, "pPr", "pStyle"))
        depth = int(nested[1]) if nested and not level else level + 1
        definition = self._level(list_id, level)
        if value(definition, "numFmt", missing="bullet") in ("bullet", "none"):
            return ListItem(depth, None)
        counts = self._count(list_id, level)

        def written(place: re.Match[str]) -> str:
            outer = self._level(list_id, int(place[1]) - 1)
            number = counts.get(int(place[1]) - 1, int(value(outer, "start", missing="1")))
            return numeral(number, _NUMERALS.get(value(outer, "numFmt"), "1"))

        # The pattern "Step %1.%2)" gives the label "3.1".
        pattern = re.search(r"%\d(?:.*%\d)?", value(definition, "lvlText"))
        return ListItem(depth, re.sub(r"%(\d)", written, pattern.group()) if pattern else None)

    def _count(self, list_id: str, level: int) -> dict[int, int]:
        counts = self._counts.setdefault(value(self._lists[list_id], "abstractNumId"), {})
        restart = value(_at_level(self._lists[list_id], "lvlOverride", level), "startOverride")
        if restart and (list_id, level) not in self._restarted:
            self._restarted.add((list_id, level))
            counts[level] = int(restart)
        else:
            counts[level] = (
                counts.get(level, int(value(self._level(list_id, level), "start", missing="1")) - 1) + 1
            )
        for deeper in [one for one in counts if one > level]:
            del counts[deeper]
        return counts

    def _level(self, list_id: str, level: int) -> Any:
        own = _at_level(_at_level(self._lists[list_id], "lvlOverride", level), "lvl", level)
        definition = self._definitions.get(value(self._lists[list_id], "abstractNumId"))
        return _at_level(definition, "lvl", level) if own is None else own

    def _property(self, paragraph: Any, name: str) -> str:
        return next(
            filter(None, (value(one, "pPr", "numPr", name) for one in self._inherited(paragraph))), ""
        )

    def _inherited(self, element: Any, properties: str = "pPr", style: str = "pStyle") -> Iterator[Any]:
        """Yields a paragraph or a run, its style, and the styles that that is based on."""
        yield element
        name, seen = value(element, properties, style), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def _at_level(element: Any, name: str, level: int) -> Any:
    return None if element is None else element.find(f"{tag(name)}[@{tag('ilvl')}='{level}']")
