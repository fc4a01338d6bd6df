"""Reads X-WLP (Tamari et al. 2021): lab protocols, each with a graph of typed operations."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cgli_allennlp.flow.formats.protocol_graph import CONTAINER, REAGENT, Node, ProtocolGraph
from cgli_allennlp.flow.names import head
from cgli_allennlp.flow.types import Flow, Instructions
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.text.spans import Span

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def texts(folder: Path, split: str) -> list[Path]:
    """Returns the protocols of one `split`. Of X-WLP's five folds, the first is test and the second dev."""
    protocols = {path.stem: path for path in folder.glob("xwlp/*.peg")}
    if not protocols:
        raise InputError(f"{folder}: there are no protocols in xwlp/. Run `cgli data flow`.")
    folds = _json(folder / "xwlp/cross_validate.json")
    test, dev = (
        protocols.keys() - {Path(name).stem for name in folds[fold]["train_list"]}
        for fold in ("split_0", "split_1")
    )
    chosen = {"test": test, "dev": dev - test, "train": protocols.keys() - test - dev}[split]
    return [protocols[name].with_suffix(".txt") for name in sorted(chosen)]


def read(folder: Path, split: str) -> list[Flow]:
    graphs = {path: _json(path.with_suffix(".peg")) for path in texts(folder, split)}
    reagents = _reagent_heads(graphs.values())
    return [_flow(path, graph, reagents) for path, graph in graphs.items()]


def _reagent_heads(graphs: Iterable[JsonObject]) -> set[str]:
    """A buffer that cells go into is sometimes labelled as a container. Its usual label is the right one."""
    nodes = (node["data"] for graph in graphs for node in graph["nodes"])
    counts = Counter((head(node["display_name"]), node["type"]) for node in nodes)
    return {word for word, _ in counts if counts[word, REAGENT] > counts[word, CONTAINER]}


def _flow(path: Path, graph: JsonObject, reagents: set[str]) -> Flow:
    text = read_text(path)
    lines = list(_LINE.finditer(text))
    starts = [line.start() for line in lines]
    nodes = {}
    for node in graph["nodes"]:
        data, span = node["data"], None
        if found := _located(data, text):
            line = bisect_right(starts, found[0]) - 1
            # The first line is the title, which gets the index -1.
            span = Span(line - 1, found[0] - starts[line], found[1] - starts[line])
        kind = (
            REAGENT if data["type"] == CONTAINER and head(data["display_name"]) in reagents else data["type"]
        )
        nodes[node["id"]] = Node(
            kind, data["parent_type"], data["display_name"], span, data.get("inputs", {})
        )
    instructions = Instructions(tuple(line[0] for line in lines[1:]), title=lines[0][0])
    return ProtocolGraph(instructions, nodes).flow(path.stem)


def _located(data: JsonObject, text: str) -> tuple[int, int] | None:
    """The offsets drift after characters outside ASCII, so this finds the nearest copy of the first word."""
    if not data["spans"]:
        return None
    copies = (copy.span() for copy in re.finditer(re.escape(data["display_name"].split()[0]), text))
    return min(copies, key=lambda copy: abs(copy[0] - data["spans"][0]), default=None)


def _json(path: Path) -> JsonObject:
    text = read_text(path)
    with located(path):
        return parse_object(text)
