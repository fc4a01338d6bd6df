"""Reads the English Recipe Flow Graph corpus (Yamakata et al. 2020): British recipes, in CoNLL-U."""

import re
from itertools import takewhile
from pathlib import Path

from cgli_allennlp.flow.formats.word_graph import Edge, NamedThing, Node, WordGraph
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.text.gaps import Role

# The labels of the edges that material passes along.
_ROLES = {"t": Role.OBJECT, "d": Role.GOAL} | dict.fromkeys(("a", "f-comp", "f-eq", "f-part-of", "f-set"))
# A word's further edges are written as a Python list: [(35, 'f-eq')].
_FURTHER_EDGE = re.compile(r"\((\d+), '([^']+)'\)")
# The corpus takes the "chopped" of "the chopped onion" for an action, but it tells nobody to do anything.
_PARTICIPLES = ("VVN", "VVD", "JJ")


def read(folder: Path, split: str) -> list[Flow]:
    path = folder / f"rfg/{split}.conllu"
    if not path.is_file():
        raise InputError(f"{folder}: there is no rfg/{path.name}. Run `cgli data flow`.")
    recipes = re.split(r"\n\s*\n", read_text(path).strip())
    return [_graph(text).flow(f"{split}-{number}", Genre.RECIPE) for number, text in enumerate(recipes)]


def _graph(recipe: str) -> WordGraph:
    rows = [line.split("\t") for line in recipe.splitlines()]
    sentences: list[list[tuple[Node, str]]] = [[]]
    verbs, things, edges = [], dict[Node, NamedThing](), list[Edge]()
    for position, (node, word, _, part_of_speech, tag, _, head, label, further, *_) in enumerate(rows):
        sentences[-1].append((node, word))
        if word == ".":
            sentences.append([])
        if tag == "B-Ac" and not part_of_speech.startswith(_PARTICIPLES):
            verbs.append(node)
        elif tag in ("B-F", "B-T"):
            inside = takewhile(lambda row: row[4] in ("I-F", "I-T"), rows[position + 1 :])
            things[node] = NamedThing([node, *(row[0] for row in inside)][-1], is_equipment=tag == "B-T")
        labelled = [(head, label), *_FURTHER_EDGE.findall(further)]
        edges += [Edge(node, target, _ROLES[name]) for target, name in labelled if name in _ROLES]
    return WordGraph("", sentences, verbs, things, edges)
