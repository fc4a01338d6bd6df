"""Makes blocks of HTML, whether it is a page, a part of a Markdown file or a string in JSON-LD."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from html import unescape
from html.parser import HTMLParser

from cgli_allennlp.documents.blocks import LINE_LEVEL, Block, Link, Marker
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.layout.lines import item_blocks
from cgli_allennlp.documents.layout.markers import item_text
from cgli_allennlp.documents.layout.numbering import numeral
from cgli_allennlp.documents.layout.tables import table_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.headings import Topic, heading_topic, named_topic
from cgli_allennlp.documents.structure.outline import emphasized
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.tags import tags_in

_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": LINE_LEVEL, "dt": LINE_LEVEL}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
# This stands for any element with the `hidden` attribute.
_HIDDEN = "[hidden]"
_UNSEEN = {
    _HIDDEN,
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "select",
    "textarea",
    "button",
    "iframe",
}
_BESIDE = {"nav", "footer", "figcaption", "caption", "title"}
_STRUCK = {"s", "del", "strike"}
_BLOCKS = {
    *(
        "address",
        "article",
        "blockquote",
        "body",
        "dd",
        "details",
        "div",
        "dl",
        "figure",
        "form",
        "header",
        "hr",
    ),
    *("li", "main", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
    *_LEVELS,
    *_BESIDE,
    "aside",
}
# HTML lets these go unclosed. Each is closed by the next of its kind, within the same container.
_SIBLINGS = {
    "li": {"li"},
    "td": {"td", "th"},
    "th": {"td", "th"},
    "tr": {"tr"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
}
_CONTAINERS = {"ol", "ul", "dl", "table"}
# schema.org's properties, where a page marks its own elements with them.
_MICRODATA = {
    "recipeIngredient": Kind.SUPPLY,
    "supply": Kind.SUPPLY,
    "tool": Kind.SUPPLY,
    "recipeInstructions": Kind.STEP,
}
_REFERENCE = re.compile(r"&#?\w{1,32};?")
_NESTING = 500


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    # How many items a list has had.
    count: int = 0
    rows: list[list[list[Block]]] = field(default_factory=list)

    @property
    def kind(self) -> Kind | None:
        return _MICRODATA.get(self.attributes.get("itemprop") or "")


def html_blocks(source: Rewritten) -> list[Block]:
    """Returns the blocks of a fragment, in which a line end may end a block as it does in plain text."""
    return [
        replace(one, text=one.text.through(source)) for one in HtmlReader(source.text, is_page=False).blocks
    ]


def mixed_blocks(source: Rewritten) -> list[Block]:
    """Returns the blocks of a string that may have some HTML in it, and keeps its other angle brackets."""
    tags, pieces, position = {tag.start() for tag in tags_in(source.text)}, [], 0
    for bracket in re.finditer("<(?!!--)", source.text):
        if bracket.start() not in tags:
            escaped = Rewritten.replacing("&lt;", source.origins[bracket.start()])
            pieces += [source[position : bracket.start()], escaped]
            position = bracket.end()
    return html_blocks(Rewritten.joined([*pieces, source[position:]]))


class HtmlReader(HTMLParser):
    """Reads HTML with Python's parser, since it alone gives the position of each piece of text."""

    def __init__(self, text: str, *, is_page: bool = True) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        # The range of each JSON-LD script.
        self.scripts: list[tuple[int, int]] = []
        self.title = Rewritten.copied("")
        self._text, self._is_page = text, is_page
        self._line_starts = [0, *(end.end() for end in re.finditer("\n", text))]
        self._has_main = bool(re.search(r"<main\b", text, re.IGNORECASE))
        self._open: list[_Element] = []
        self._inside: Counter[str] = Counter()
        self._pieces: list[Rewritten] = []
        self._place = Block(self.title)
        self._is_bold = True
        # Where each piece of the block's text leads.
        self._links: set[Link | None] = set()
        # The tag of the heading for supplies that text beside the main content is under, if it is.
        self._listing_tag = ""
        self._size = 0
        # The start of the text that is being read. It ends where the next piece of markup starts.
        self._text_start: int | None = None
        try:
            self.feed(text)
        except AssertionError as error:
            raise InputError(f"line {self.getpos()[0]} is not valid HTML ({error}). Mend it there.") from None
        # `close` would take quadratic time over markup that never ends, and might hide steps in it.
        if is_page and ">" in text[self._offset() :] and not self._is_in(_UNSEEN):
            raise InputError(f"a tag or comment on line {self.getpos()[0]} is never closed. Close it.")
        self.handle_data("")
        self._take_text(len(text))
        self._close_from(0)
        self._end_block()

    def handle_data(self, data: str) -> None:
        if self._text_start is None:
            self._text_start = self._offset()

    def handle_comment(self, data: str) -> None:
        start = self._take_text()
        self.blocks.append(
            Block(Rewritten.copied(self._text[start : start + len(f"<!--{data}-->")], start), Kind.COMMENT)
        )

    def handle_decl(self, decl: str) -> None:
        self._take_text()

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start = self._take_text()
        if tag == "br":
            self._pieces.append(Rewritten.copied("\n", start))
        if tag in _BLOCKS:
            self._close_implied(tag)
            self._end_block()
        if tag in _VOID:
            return
        if len(self._open) >= _NESTING:
            raise InputError(
                f"line {self.getpos()[0]} is nested over {_NESTING} elements deep. Close its tags."
            )
        element = _Element(tag, dict(attrs))
        if element.kind:
            self._end_block()
        if tag == "li":
            self._start_item(element)
        elif tag in ("tr", "td", "th") and (table := self._innermost("table")):
            if tag == "tr" or not table.rows:
                table.rows.append([])
            table.rows[-1] += [] if tag == "tr" else [[]]
            table.count += tag == "th" and len(table.rows) == 1
        self._open.append(element)
        self._inside.update(_names(element))

    def handle_endtag(self, tag: str) -> None:
        self._take_text()
        if self._inside[tag]:
            self._close_from(max(index for index, one in enumerate(self._open) if one.tag == tag))

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _innermost(self, *tags: str) -> _Element | None:
        return next((element for element in reversed(self._open) if element.tag in tags), None)

    def _is_in(self, tags: set[str]) -> bool:
        return any(self._inside[tag] for tag in tags)

    def _take_text(self, end: int | None = None) -> int:
        """Adds the text before the current markup to the block, and returns where that markup starts."""
        start, end, self._text_start = self._text_start, self._offset() if end is None else end, None
        if start is None:
            return end
        if self._inside["script"] and "ld+json" in (self._open[-1].attributes.get("type") or "").lower():
            self.scripts.append((start, end))
        if self._is_in(_UNSEEN):
            return end
        raw = self._text[start:end]
        if raw.isspace():
            raw = "\n" if "\n" in raw and not self._is_page else " "
        self._size += len(raw.strip())
        check_size(self._size, "characters")
        text = _unescaped(raw, start)
        if self._is_page and not self._inside["pre"]:
            text = Rewritten(re.sub(r"\s", " ", text.text), text.origins)
        if self._is_in(_STRUCK):
            self.blocks.append(Block(text.stripped(), Kind.NOTE))
        else:
            self._is_bold &= self._is_in({"b", "strong"}) or not raw.strip(" :")
            if re.search(r"[^\W\d_]", text.text):
                anchor = self._innermost("a") if self._inside["a"] else None
                address = anchor and anchor.attributes.get("href")
                self._links.add(Link.to(address) if address else None)
            self._pieces.append(text.raised() if self._inside["sup"] else text)
        return end

    def _start_item(self, item: _Element) -> None:
        holder = self._innermost("ol", "ul") or _Element("ul")
        given = (
            item.attributes.get("value") or (None if holder.count else holder.attributes.get("start")) or ""
        )
        self._place = Block(self._place.text, marker=Marker.BULLET, follows_gap=not holder.count)
        holder.count = int(given) if re.fullmatch(r"[0-9]{1,6}", given) else holder.count + 1
        if holder.tag == "ol":
            label = numeral(holder.count, holder.attributes.get("type") or "1")
            self._place = replace(self._place, marker=Marker.NUMBER, label=label)

    def _close_implied(self, tag: str) -> None:
        closed = {"p", *_SIBLINGS.get(tag, ())}
        for index in reversed(range(len(self._open))):
            if self._open[index].tag in closed:
                self._close_from(index)
            elif self._open[index].tag in _CONTAINERS:
                return

    def _close_from(self, index: int) -> None:
        while len(self._open) > index:
            if self._open[-1].tag in _BLOCKS or self._open[-1].kind:
                self._end_block()
            element = self._open.pop()
            self._inside.subtract(_names(element))
            if element.tag in ("aside", "main"):
                self._listing_tag = ""
            elif element.tag == "li":
                self._place = Block(self._place.text, follows_gap=True)
            elif element.tag == "table":
                has_header = bool(element.rows) and element.count == len(element.rows[0])
                self._target().extend(table_blocks(element.rows, has_header))

    def _target(self) -> list[Block]:
        table = self._innermost("table")
        return table.rows[-1][-1] if table and table.rows and table.rows[-1] else self.blocks

    def _is_aside(self) -> bool:
        return bool(self._inside["aside"]) or (self._has_main and not self._is_in({"main", "h1"}))

    def _lists_supplies(self, text: str, heading: _Element | None) -> bool:
        """Pages often put the supplies in a box beside the steps."""
        if self._is_in({"li", "td", "th"}):
            return bool(self._listing_tag)
        topic = heading_topic(text) if heading else named_topic(text)
        if topic == Topic.SUPPLIES:
            self._listing_tag = heading.tag if heading else "h6"
        elif heading and (topic or heading.tag <= self._listing_tag):
            self._listing_tag = ""
        return bool(self._listing_tag) and bool(topic or heading or text.endswith(":") or is_quantity(text))

    def _end_block(self) -> None:
        text, is_bold = Rewritten.joined(self._pieces).with_fractions().stripped(), self._is_bold
        link = None if None in self._links else next(iter(self._links), None)
        self._pieces, self._is_bold, self._links = [], True, set()
        if not text.text:
            return
        kind = next((element.kind for element in reversed(self._open) if element.kind), None)
        place = replace(self._place, kind=kind, depth=self._inside["li"], link=link)
        heading = self._innermost(*_LEVELS)
        if self._inside["title"]:
            self.title = text
        elif self._is_in(_BESIDE) or (self._is_aside() and not self._lists_supplies(text.text, heading)):
            self._target().append(Block(text, Kind.NOTE))
        elif self._inside["pre"] and not any(map(is_imperative, map(item_text, text.text.split("\n")))):
            self._target().append(Block(text, Kind.VERBATIM))
        elif heading and not place.depth:
            self._target().append(Block(text, Kind.HEADING, _LEVELS[heading.tag]))
        else:
            blocks = list(item_blocks(text, place))
            self._target().extend([emphasized(blocks[0])] if is_bold and len(blocks) == 1 else blocks)
        self._place = Block(place.text, follows_gap=True)


def _names(element: _Element) -> list[str]:
    is_navigation = element.attributes.get("role") in ("navigation", "menu", "doc-toc")
    return [element.tag, *[_HIDDEN] * ("hidden" in element.attributes), *["nav"] * is_navigation]


def _unescaped(raw: str, start: int) -> Rewritten:
    pieces, position = [], 0
    for reference in _REFERENCE.finditer(raw):
        pieces.append(Rewritten.copied(raw[position : reference.start()], start + position))
        position = reference.end()
        pieces.append(
            Rewritten.replacing(unescape(reference.group()), (start + reference.start(), start + position))
        )
    return Rewritten.joined([*pieces, Rewritten.copied(raw[position:], start + position)])
