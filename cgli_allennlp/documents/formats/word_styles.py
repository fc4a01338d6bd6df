"""What a Word document's styles and list definitions say about a paragraph."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from cgli_allennlp.documents.layout.numbering import numeral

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


def value(element: Any, *path: str, missing: str = "") -> str:
    """Returns the value of the property at a path. A switch that is there with no value is on."""
    found = None if element is None else element.find("/".join(map(tag, path)))
    return missing if found is None else found.get(tag("val"), "1")


class WordStyles:
    """Counts list items as Word does, so it must be asked about each paragraph once, in order."""

    def __init__(self, file: Any) -> None:
        self._styles = {style.get(tag("styleId")): style for style in file.styles.element.iter(tag("style"))}
        parts = [
            one.target_part.element for one in file.part.rels.values() if one.reltype.endswith("/numbering")
        ]
        self._lists = {one.get(tag("numId")): one for part in parts for one in part.iter(tag("num"))}
        self._definitions = {
            one.get(tag("abstractNumId")): one for part in parts for one in part.iter(tag("abstractNum"))
        }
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

    def _inherited(self, paragraph: Any) -> Iterator[Any]:
        """Yields the paragraph, its style, and the styles that that is based on."""
        yield paragraph
        name, seen = value(paragraph, "pPr", "pStyle"), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def _at_level(element: Any, name: str, level: int) -> Any:
    return None if element is None else element.find(f"{tag(name)}[@{tag('ilvl')}='{level}']")
