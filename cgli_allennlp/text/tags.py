"""Tells HTML tags from a writer's own angle brackets, in text that may hold either."""

import re
from collections import defaultdict
from collections.abc import Iterator

_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[a-z][a-z0-9]*)(?P<rest>[\s/][^<>]{0,2000})?>", re.IGNORECASE)
_ATTRIBUTES = re.compile(r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"']+))*\s*/?""")
# HTML lets these go unclosed.
_UNCLOSED = frozenset({"br", "hr", "img", "input", "wbr", "p", "li", "dt", "dd", "tr", "td", "th"})
_CLOSED = frozenset(
    {
        *("a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "s"),
        *("small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "label", "button"),
        *("article", "aside", "blockquote", "center", "details", "div", "dl", "figcaption", "figure", "ol"),
        *("pre", "section", "summary", "table", "tbody", "thead", "ul", "h1", "h2", "h3", "h4", "h5", "h6"),
        *("audio", "iframe", "noscript", "picture", "svg", "video"),
    }
)


def tags_in(text: str) -> list[re.Match[str]]:
    """Returns the known tags that are closed or need not be. "<batch number>" and a lone "<b>" are words."""
    return sorted(_tags(text), key=lambda tag: tag.start())


def _tags(text: str) -> Iterator[re.Match[str]]:
    opened: dict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if name in _UNCLOSED and _ATTRIBUTES.fullmatch(tag["rest"] or ""):
            yield tag
        elif name in _CLOSED and tag["slash"]:
            yield tag
            yield from opened[name][-1:]
            del opened[name][-1:]
        elif name in _CLOSED:
            opened[name].append(tag)
