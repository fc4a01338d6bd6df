"""Reads, from CookDial (Jiang et al.), which line of a recipe's ingredient list each mention names."""

import re
from collections import defaultdict
from pathlib import Path

from cgli_allennlp.flow.formats.recipes.curd import letters
from cgli_allennlp.io.errors import located
from cgli_allennlp.io.json_lines import parse_object
from cgli_allennlp.io.text_files import read_text

# The graphs are not valid PENMAN, and many offsets are -1, so only these pairs are taken from them.
_LINK = re.compile(r'\b(ing-\d+)\s+"([^"]+)"')


def read(path: Path) -> dict[str, list[tuple[str, str]]]:
    """Maps each step to its mentions, each with the line that it names. Steps and lines are `letters`."""
    with located(path):
        parts = parse_object(read_text(path))["content"]
    lines = {part["id"]: letters(part["text"]) for part in parts if part["type"] == "ingredient"}
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for part in (part for part in parts if part["type"] == "instruction"):
        step = letters(part["text"].partition(")")[2])
        links[step] += [(words, lines[line]) for line, words in _LINK.findall(part["eamr"]) if line in lines]
    return dict(links)
