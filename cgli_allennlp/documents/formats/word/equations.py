"""Writes Word's equations on one line."""

import re
from xml.etree.ElementTree import Element

from cgli_allennlp.documents.formats.word.styles import local_name
from cgli_allennlp.documents.rewriting import Rewritten


def written_out(element: Element) -> str:
    """Returns "1/2" for a fraction and "10⁶" for a power, where their digits alone would be 12 and 106."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    parts = [(local_name(child), written_out(child)) for child in element if local_name(child) != "del"]
    text = "".join(part for _, part in parts)
    if name == "f":
        # The space parts it from a whole number before it.
        return " " + "/".join(_bracketed(part.strip()) for role, part in parts if role in ("num", "den"))
    if name == "sup" and text:
        raised = Rewritten.copied(text).raised().text
        return raised if re.fullmatch(r"[\d+\u2212-]+", text) else f"^{_bracketed(text)}"
    if name == "rad":
        return f"\u221a({text})"
    return f"({text})" if name == "d" else text


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"[\w.,]+|\(.*\)", term) else f"({term})"
