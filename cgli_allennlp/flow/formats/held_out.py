"""Keeps out of training each protocol that X-WLP or WLP-MSTG holds out, as both label the same texts."""

import re
from pathlib import Path

from cgli_allennlp.flow.formats import mstg, xwlp
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.io.text_files import read_text


def without_held_out(flows: list[Flow], folder: Path) -> list[Flow]:
    """Keeps those of MSTG's train split whose titles are not in its dev split, nor held out by X-WLP.

    Both sets give a protocol the same number. Titles are compared too, since some protocols come in versions.
    """
    held_out = (*mstg.texts(folder, "dev"), *xwlp.texts(folder, "dev"), *xwlp.texts(folder, "test"))
    titles = set(map(_title, held_out))
    free = {_number(path.stem) for path in mstg.texts(folder, "train") if _title(path) not in titles}
    return [flow for flow in flows if _number(str(flow.id)) in free]


def _title(path: Path) -> str:
    return re.sub("[^a-z0-9]", "", read_text(path).partition("\n")[0].lower())


def _number(name: str) -> str:
    return name.rpartition("_")[2]
