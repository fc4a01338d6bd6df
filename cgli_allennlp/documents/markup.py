"""Takes the markup from a sentence whose document is no longer at hand, as in a stored analysis."""

import html
import re

from cgli_allennlp.documents.rewriting import Rewritten

# What `Rewritten.plain` leaves: entities, escapes, images, footnotes, superscripts and odd links.
_REST = re.compile(
    r"(?P<entity>&#?\w{1,30};)|\\(?P<escaped>[^\w\s])|!\[[^\[\]]{0,300}\]\([^()]{0,500}\)|\[\^\w{1,30}\]"
    r"|<sup>(?P<raised>[^<>]{0,30})</sup>|</?sub>|\[(?P<linked>[^\[\]]{1,300})\]\((?:[^()]|\([^()]*\)){0,500}\)"
)


def without_markup(written: str) -> Rewritten:
    """Returns what a reader of the rendered text sees, with the way back to offsets in `written`."""
    whole, pieces, position = Rewritten.copied(written), [], 0
    for mark in _REST.finditer(written):
        pieces.append(whole[position : mark.start()])
        if mark.lastgroup == "entity":
            pieces.append(Rewritten.replacing(html.unescape(mark.group()), mark.span()))
        elif mark.lastgroup:
            inner = whole[slice(*mark.span(mark.lastgroup))]
            pieces.append(inner.raised() if mark.lastgroup == "raised" else inner)
        position = mark.end()
    rest = Rewritten.joined([*pieces, whole[position:]])
    return Rewritten.plain(rest.text).through(rest) if rest.text.strip() else whole
