"""Measures how many published Markdown recipes are read exactly: `python benchmarks/reading.py FOLDER`.

The key is taken from each file by markdown-it's own HTML, with none of the package's code. A recipe has a
plain layout if it has one flat bulleted list under "Ingredients" and one flat numbered list under
"Directions", and nothing else under either but pictures.
"""

import re
import sys
from html import unescape
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt

from cgli_allennlp.documents.document import Failure
from cgli_allennlp.documents.reading import read_documents


def listed(html, heading, tag):
    """Returns the items of the list under a heading, or None if there is anything else."""
    section = re.search(rf"<h2>{heading}</h2>(.*?)(?=<h2>|\Z)", html, re.DOTALL)
    body = re.sub(r"<img[^>]*>|</?p>", "", section[1]).strip() if section else ""
    if not re.fullmatch(rf"<{tag}>(?:(?!<[ou]l).)*</{tag}>", body, re.DOTALL):
        return None
    return [compact(unescape(re.sub("<[^>]*>", "", one))) for one in re.findall("(?s)<li>(.*?)</li>", body)]


def compact(text):
    return "".join(text.split())


def misread(folder):
    """Returns how many recipes have a plain layout, and the names of those among them that are misread."""
    plain, wrong = 0, []
    for file in sorted(folder.glob("*.md")):
        html = MarkdownIt().render(file.read_text(encoding="utf-8"))
        supplies, steps = listed(html, "Ingredients", "ul"), listed(html, "Directions", "ol")
        if supplies is None or steps is None:
            continue
        plain += 1
        (document,) = read_documents(file)
        if isinstance(document, Failure) or reading(document) != (supplies, steps):
            wrong.append(file.name)
    return plain, wrong


def reading(document):
    """Returns the supplies, and the sentences of each of the writer's steps joined again."""
    steps = groupby(document.steps, lambda step: step.source.label)
    return (
        [compact(supply.plain.text) for supply in document.supplies],
        ["".join(compact(step.plain.text) for step in group) for _, group in steps],
    )


if __name__ == "__main__":
    count, names = misread(Path(sys.argv[1]))
    print(f"{count - len(names)} of {count} recipes with a plain layout are read exactly.", *names, sep="\n")
