"""Reads the wikiHow Flow Graph corpus (Shirai et al. 2023): how-tos on food, crafts, the home and cars."""

import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from cgli_allennlp.flow.formats.word_graph import Edge, NamedThing, Node, WordGraph
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, parse_object
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.text.gaps import Role
from cgli_allennlp.text.words import FUNCTION_WORDS

# The labels of the edges that material passes along.
_ROLES = {"Targ": Role.OBJECT, "Dest": Role.GOAL} | dict.fromkeys(
    ("Agent", "I-comp", "I-eq", "I-part-of", "Set")
)
_PARTICIPLE = re.compile(r"[^e]ed$")


def read(folder: Path, split: str) -> list[Flow]:
    paths = sorted(folder.glob(f"wikihow_fg/{split}/*/*.json"))
    if not paths:
        raise InputError(f"{folder}: there are no articles in wikihow_fg/{split}/. Run `cgli data flow`.")
    return list(map(_flow, paths))


def _flow(path: Path) -> Flow:
    with located(path):
        article = parse_object(read_text(path))
    # A word with no tag repeats the tag before it, so only the ends of edges are known to be nodes.
    nodes = {node for edge in article["flows"] for node in edge[:2]}
    sentences: dict[str, list[tuple[Node, str]]] = defaultdict(list)
    verbs, things = [], dict[Node, NamedThing]()
    for step in article["steps"]:
        for position, token in enumerate(step):
            node, word, tag = token["token_id"], token["token"], token["ne_tag"]
            sentences[node.rpartition("-")[0]].append((node, word))
            if node in nodes and tag == "Ae-B" and not _PARTICIPLE.search(word):
                verbs.append(node)
            elif node in nodes and tag in ("I-B", "T-B"):
                last = [token, *takewhile(_continues_name, step[position + 1 :])][-1]
                things[node] = NamedThing(last["token_id"], is_equipment=tag == "T-B")
    edges = [Edge(start, end, _ROLES[label]) for start, end, label in article["flows"] if label in _ROLES]
    title = article["url"].rpartition("/")[2].replace("-", " ")
    graph = WordGraph(title, list(sentences.values()), verbs, things, edges)
    return graph.flow(article["article_id"], Genre.RECIPE if "Food" in path.parent.name else Genre.HOW_TO)


def _continues_name(token: JsonObject) -> bool:
    word = token["token"].lower()
    return (
        token["ne_tag"] in ("I-I", "T-I") and word not in FUNCTION_WORDS and (word.isalnum() or word == "-")
    )
