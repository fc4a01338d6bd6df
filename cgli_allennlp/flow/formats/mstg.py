"""Reads WLP-MSTG (Kulkarni et al. 2021): lab protocols, with each action's arguments across sentences."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from cgli_allennlp.flow.formats.word_graph import Edge, NamedThing, Node, WordGraph
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.text.gaps import Role

_SPAN = re.compile(r"^(T\d+)\t(\S+) (\d+) (\d+)", re.MULTILINE)
_EVENT = re.compile(r"^(E\d+)\t\S+:(T\d+)(.*)", re.MULTILINE)
_ARGUMENT = re.compile(r"(\S+?)\d*:(\w+)")
_COREFERENCE = re.compile(r"^\S+\tCoreference-Link \w+:(\w+) \w+:(\w+)", re.MULTILINE)
_ROLES = {"Acts-on": Role.OBJECT, "Site": Role.GOAL, "Using": None}
_MATERIALS, _EQUIPMENT = ("Reagent", "Mention"), ("Location", "Device", "Seal")


def texts(folder: Path, split: str) -> list[Path]:
    paths = sorted(folder.glob(f"mstg/{split}/*.txt"))
    if not paths:
        raise InputError(f"{folder}: there are no protocols in mstg/{split}/. Run `cgli data flow`.")
    return paths


def read(folder: Path, split: str) -> list[Flow]:
    return list(map(_flow, texts(folder, split)))


def _flow(path: Path) -> Flow:
    """A word's node is its offset in the file."""
    title, *lines = re.finditer(r".+", read_text(path))
    labels = read_text(path.with_suffix(".ann"))
    sentences = [
        [(line.start() + word.start(), word[0]) for word in re.finditer(r"\S+", line[0])] for line in lines
    ]
    words = [offset for sentence in sentences for offset, _ in sentence]
    spans, events = _SPAN.findall(labels), _EVENT.findall(labels)
    nodes = {name: int(start) for name, _, start, _ in spans}
    nodes |= {name: nodes[verb] for name, verb, _ in events}
    things: dict[Node, NamedThing] = {
        int(start): NamedThing(words[bisect_left(words, int(end)) - 1], is_equipment=kind in _EQUIPMENT)
        for _, kind, start, end in spans
        if kind in _MATERIALS + _EQUIPMENT
    }
    verbs = [nodes[name] for name, _, _ in events]
    graph = WordGraph(title[0].strip(), sentences, verbs, things, list(_edges(labels, nodes)))
    return graph.flow(path.stem, Genre.PROTOCOL)


def _edges(labels: str, nodes: dict[str, int]) -> Iterator[Edge]:
    for event, _, arguments in _EVENT.findall(labels):
        for role, name in _ARGUMENT.findall(arguments):
            if role in _ROLES:
                yield Edge(nodes[name], nodes[event], _ROLES[role])
            elif role == "Product":
                yield Edge(nodes[event], nodes[name])
    for pair in _COREFERENCE.findall(labels):
        earlier, later = sorted(nodes[name] for name in pair)
        yield Edge(earlier, later)
