"""Decides which entities a document's analysis tracks."""

import re
from collections.abc import Iterable, Sequence

from cgli_allennlp.text.passage import aliases
from cgli_allennlp.text.syntax import noun_phrases
from cgli_allennlp.text.things import is_thing, plain_name
from cgli_allennlp.text.words import WORD, root


def supply_names(supplies: Iterable[str], sentences: Sequence[str]) -> list[str]:
    """The thing in each line, if the steps name it too: "flour" in "2 cups flour, sifted"."""
    used, names = {root(word) for word in WORD.findall(" ".join(sentences).lower())}, []
    for line in supplies:
        # A list item is no sentence, and the parser needs one.
        item = re.sub(r"^and\s+", "", re.split(r"[,(]", line.lower())[0])
        for phrase in noun_phrases(f"We need {item.strip()}."):
            if is_thing(phrase) and phrase.head in used:
                names.append(
                    "; ".join(dict.fromkeys([plain_name(phrase, phrase.compound), phrase.token.text]))
                )
    return names


def merged(names: Sequence[str], more: Iterable[str]) -> list[str]:
    """`names`, and those of `more` that are not among them under any alias."""
    result = list(names)
    for name in more:
        if index_of(name, result) is None:
            result.append(name)
    return result


def index_of(name: str, names: Sequence[str]) -> int | None:
    """By first alias: "olive oil; oil" is "oil", but not "sesame oil; oil"."""
    own = _forms(name)
    return next(
        (index for index, other in enumerate(map(_forms, names)) if own[0] in other or other[0] in own), None
    )


def _forms(name: str) -> list[tuple[str, ...]]:
    return [tuple(map(root, WORD.findall(alias.lower()))) or (alias,) for alias in aliases(name)] or [()]
