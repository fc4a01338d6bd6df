"""Tells whether two names are of one entity."""

import re
from collections.abc import Iterable, Sequence

from cgli_allennlp.documents.document import Document
from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.things import names_of, things_in
from cgli_allennlp.text.words import WORD, root


def supply_names(document: Document, parses: Sequence[Parsed]) -> list[str]:
    """Returns the steps' own names for the supplies. A list's lines are no sentences, and parse badly."""
    names, supplies = names_of(things_in(parses)), (one.plain.text for one in document.supplies)
    # What follows a comma or a bracket says how to prepare it.
    lines = (set(map(root, WORD.findall(re.split(r"[,(]", line.lower())[0]))) for line in supplies)
    return [name for words in lines for name in names if any(words.issuperset(form) for form in _forms(name))]


def merged(names: Sequence[str], more: Iterable[str]) -> list[str]:
    """Returns `names`, and those of `more` that are not among them under any alias."""
    result = list(names)
    for name in more:
        if index_of(name, result) is None:
            result.append(name)
    return result


def index_of(name: str, names: Sequence[str]) -> int | None:
    """Finds `name` among `names` by first aliases: "olive oil; oil" is "oil", but not "sesame oil; oil"."""
    own = _forms(name)
    return next(
        (index for index, other in enumerate(map(_forms, names)) if own[0] in other or other[0] in own), None
    )


def _forms(name: str) -> list[tuple[str, ...]]:
    return [tuple(map(root, WORD.findall(alias.lower()))) or (alias,) for alias in aliases(name)] or [()]
