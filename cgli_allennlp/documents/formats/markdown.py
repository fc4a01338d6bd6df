"""Markdown: CommonMark, with tables, strikethrough, footnotes and front matter."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from cgli_allennlp.documents.blocks import Block, Link, Marker, Page
from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.layout.html import html_blocks
from cgli_allennlp.documents.layout.lines import item_blocks, line_blocks
from cgli_allennlp.documents.layout.markers import item_marker
from cgli_allennlp.documents.layout.tables import table_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.documents.structure.headings import Topic, has_stop, heading_topic, named_topic
from cgli_allennlp.documents.structure.outline import emphasized
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import LINE_END, decoded
from cgli_allennlp.text.amounts import is_quantity
from cgli_allennlp.text.imperatives import is_imperative
from cgli_allennlp.text.tags import tags_in

InlineRule = Callable[[StateInline, bool], bool]

# markdown-it's plugin knows no TOML, and would take the steps between two rules for YAML.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]\s*(?=[\w-]+ ?[:=]).*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)
_TITLE = re.compile(r"[\r\n]title ?[:=][ \t]*([\"']?)([^\r\n>|][^\r\n]*)\1", re.IGNORECASE)
_CHECK_BOX = re.compile(r"\[[ xX]\]\s+")
# markdown-it silently leaves out whatever is nested deeper than its limit.
_NESTING = 100


@DocumentFormat.register("markdown")
class Markdown(DocumentFormat):
    """Reads CommonMark, with tables, strikethrough, footnotes and front matter."""

    suffixes = (".md", ".markdown")

    def read(self, data: bytes, name: str) -> Page:
        return markdown_page(decoded(data, name))


def markdown_page(text: str) -> Page:
    check_size(len(text), "characters")
    # Pasted text may have a no-break space after a marker, where CommonMark allows none.
    reader = _Reader(text.replace("\u00a0", " "))
    return Page(text, list(reader.blocks()), unread=reader.unread)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _NESTING, "inline_definitions": True})
    # Without `text_join`, an entity or an escape keeps its own token, and so its length in the source.
    parser.enable(["table", "strikethrough"]).disable("text_join")
    parser.use(footnote_plugin, inline=False, move_to_end=False).use(dollarmath_plugin).disable("math_inline")
    for name, rule in {
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
    }.items():
        parser.inline.ruler.at(name, _recording_end(rule))
    return parser


def _recording_end(rule: InlineRule) -> InlineRule:
    """Makes a rule note where its markup ends, which markdown-it does not keep."""

    def recording(state: StateInline, silent: bool) -> bool:
        matched = rule(state, silent)
        if matched and not silent:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return recording


class _Reader:
    """Walks markdown-it's tree, which gives lines, and finds each character's own offset."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.unread: list[Unread] = []
        self._line_starts = [0, *(end.end() for end in LINE_END.finditer(text)), len(text)]
        # How far the cells of the current table row have been read.
        self._cursor = 0
        self._is_under_supplies = False

    def blocks(self) -> Iterator[Block]:
        body = self._text
        if front := _FRONT_MATTER.match(body):
            yield Block(Rewritten.copied(front.group()), Kind.VERBATIM)
            if title := _TITLE.search(front.group()):
                yield Block(Rewritten.copied(title[2], title.start(2)).stripped(), Kind.TITLE)
            body = "\n" * len(LINE_END.findall(front.group())) + body[front.end() :]
        tokens = _parser().parse(body)
        if deep := next((one for one in tokens if one.level >= _NESTING - 1 and one.map), None):
            raise InputError(
                f"line {(deep.map or [0])[0] + 1} is nested too deeply. Flatten its lists and quotations."
            )
        for token in tokens:
            # The tree would recurse into emphasis, which may be nested without limit.
            token.meta["inline"], token.children = token.children, None
        for block in self._children(SyntaxTreeNode(tokens), Block(Rewritten.copied(""), follows_gap=True)):
            if block.kind == Kind.HEADING or (not block.depth and named_topic(block.words)):
                topic = heading_topic(block.words)
                self._is_under_supplies = topic == Topic.SUPPLIES or (self._is_under_supplies and not topic)
            elif block.label or has_stop(block.words):
                self._is_under_supplies = False
            yield block

    def _children(self, parent: SyntaxTreeNode, place: Block) -> Iterator[Block]:
        """Yields the blocks in a container. `place` has the depth, and the marker for the first of them."""
        for node in parent.children:
            yield from self._node(node, place)
            place = replace(place, marker=Marker.NONE, label=None, follows_gap=True)

    def _node(self, node: SyntaxTreeNode, place: Block) -> Iterator[Block]:
        if node.type in ("bullet_list", "ordered_list"):
            yield from self._list(node, place)
        elif node.type == "blockquote":
            yield from self._children(node, place)
        elif node.type == "footnote_reference":
            yield from self._children(node, replace(place, kind=Kind.NOTE))
        elif node.type == "paragraph":
            yield from self._paragraph(node.children[0], place)
        elif node.type == "heading":
            text, others = _visible(node.children[0].meta["inline"], self._located(node.children[0]))
            # A rule under a sentence makes a heading by accident.
            if node.markup in "-=" and text.text.endswith("."):
                yield from item_blocks(text, place, is_wrapped=True)
            else:
                yield Block(text.stripped(), Kind.HEADING, int(node.tag[1]), label=place.label)
            yield from others
        elif node.type == "table":
            rows = (row for group in node.children for row in group.children)
            yield from table_blocks([self._row(row) for row in rows], has_header=True)
        elif node.type == "html_block":
            yield from (replace(one, depth=one.depth + place.depth) for one in html_blocks(self._lines(node)))
        elif node.type != "hr":
            yield from self._code(node, place)

    def _list(self, node: SyntaxTreeNode, place: Block) -> Iterator[Block]:
        # Writers may number every item "1.", and leave the counting to Markdown.
        is_counted = len({item.info for item in node.children}) == 1
        for index, item in enumerate(node.children):
            label = str(int(item.info) + index * is_counted) if item.info else None
            line = item.map[0] if item.map else 0
            above = self._text[self._line_starts[max(line - 1, 0)] : self._line_starts[line]]
            marker, follows_gap = Marker.NUMBER if label else Marker.BULLET, not (index and above.strip())
            yield from self._children(
                item,
                replace(place, marker=marker, label=label, depth=place.depth + 1, follows_gap=follows_gap),
            )

    def _paragraph(self, inline: SyntaxTreeNode, place: Block) -> list[Block]:
        source = self._located(inline)
        if place.marker == Marker.NONE and [one.type for one in inline.meta["inline"]] == ["code_inline"]:
            return [Block(source, Kind.VERBATIM)]
        text, others = _visible(inline.meta["inline"], source)
        if box := _CHECK_BOX.match(text.text):
            text = text[box.end() :]
        if link := _link(inline.meta["inline"]):
            place = replace(place, link=link)
        blocks = list(item_blocks(text, place, is_wrapped=True))
        if len(blocks) == 1 and re.fullmatch(r"(\*\*|__)[^*_]+\1:?", source.text):
            blocks = [emphasized(blocks[0])]
        return sorted([*blocks, *others], key=lambda block: block.start)

    def _row(self, row: SyntaxTreeNode) -> list[list[Block]]:
        self._cursor = self._line_starts[row.map[0]] if row.map else 0
        cells = []
        for cell in row.children:
            inline = cell.children[0]
            pieces = []
            # The parser has taken the backslash from each escaped bar.
            for piece in re.split(r"(\|)", inline.content):
                start = max(self._text.find(piece, self._cursor), self._cursor)
                pieces.append(Rewritten.copied(piece, start))
                self._cursor = start + len(piece)
            text, others = _visible(inline.meta["inline"], Rewritten.joined(pieces))
            cells.append([*line_blocks(text), *others])
        return cells

    def _code(self, node: SyntaxTreeNode, place: Block) -> Iterator[Block]:
        text = self._lines(node)
        first, _, rest = text.text.strip().partition("\n")
        if node.type == "fence" and not rest.endswith(node.markup):
            message = "This code fence is never closed, so what follows is read as text. Close it."
            self.unread.append(Unread(message, (node.map or [0])[0] + 1))
            yield from line_blocks(text[text.text.index(node.markup) + len(node.markup) :])
        elif node.type == "code_block" and self._is_indented_text(text, first):
            # People indent lists and sentences without meaning code.
            yield from item_blocks(text, place)
        else:
            yield Block(text.stripped(), Kind.VERBATIM)

    def _is_indented_text(self, text: Rewritten, first_line: str) -> bool:
        lines = text.text.strip().splitlines()
        if (
            self._is_under_supplies
            or item_marker(first_line)
            or 2 * sum(map(is_quantity, lines)) > len(lines)
        ):
            return True
        return first_line[:1].isupper() and is_imperative(first_line)

    def _lines(self, node: SyntaxTreeNode) -> Rewritten:
        start, end = (self._line_starts[line] for line in node.map or (0, 0))
        return Rewritten.copied(self._text[start:end], start)

    def _located(self, inline: SyntaxTreeNode) -> Rewritten:
        """Returns inline content with its origins. Each of its lines comes last in a line of the file."""
        pieces = []
        for number, line in enumerate(inline.content.split("\n"), inline.map[0] if inline.map else 0):
            start, end = self._line_starts[number : number + 2]
            content = line.strip()
            found = max(self._text.rfind(content, start, end), start)
            indent = len(line) - len(line.lstrip())
            pieces += [
                Rewritten.replacing(line[:indent]),
                Rewritten.copied(content, found),
                Rewritten.replacing(line[indent + len(content) :]),
                Rewritten.copied("\n", end - 1),
            ]
        return Rewritten.joined(pieces[:-1])


def _link(tokens: list[Token]) -> Link | None:
    """Returns where a paragraph leads, if it has no words outside its links."""
    address, is_inside = None, False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            address, is_inside = address or str(token.attrs.get("href", "")), token.type == "link_open"
        elif not is_inside and token.type != "image" and re.search(r"[^\W\d_]", token.content):
            return None
    return None if address is None else Link.to(address)


def _visible(tokens: list[Token], source: Rewritten) -> tuple[Rewritten, list[Block]]:
    """Returns the text that a reader sees, and apart from it any comments, images and struck words."""
    pieces: list[Rewritten] = []
    others: list[Block] = []
    position, is_raised = 0, False
    # Where each open strikethrough starts, in the pieces and in the source.
    struck: list[tuple[int, int]] = []
    tags = {tag.start() for tag in tags_in(source.text)}
    for token in tokens:
        spelling = _spelling(token)
        start = max(source.text.find(spelling, position), position)
        position = token.meta.get("end", start + len(spelling))
        own = source[start:position]
        if token.type in ("text", "code_inline"):
            piece = Rewritten(token.content, own.origins) if len(own.text) == len(token.content) else own
            pieces.append(piece.raised() if is_raised else piece)
        elif token.type == "text_special":
            pieces.append(Rewritten.replacing(token.content, own.original_range()))
        elif token.type in ("softbreak", "hardbreak") or re.match(r"<br\b", token.content, re.IGNORECASE):
            pieces.append(Rewritten.replacing("\n", own.original_range()))
        elif token.type == "image" or token.content.startswith("<!--"):
            others.append(Block(own, Kind.NOTE if token.type == "image" else Kind.COMMENT))
        elif token.type == "html_inline" and start not in tags:
            pieces.append(own)
        elif token.type == "s_open" or token.content in ("<s>", "<del>", "<strike>"):
            struck.append((len(pieces), start))
        elif struck and (token.type == "s_close" or token.content in ("</s>", "</del>", "</strike>")):
            count, opening = struck.pop()
            del pieces[count:]
            others += [] if struck else [Block(source[opening:position], Kind.NOTE)]
        elif token.content in ("<sup>", "</sup>"):
            is_raised = token.content == "<sup>"
    return Rewritten.joined(pieces).with_fractions(), others


def _spelling(token: Token) -> str:
    """Returns the characters that a token has in the source, or the first of them."""
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "link_open":
        return "<" if token.markup == "autolink" else "["
    if token.type == "footnote_ref":
        return f"[^{token.meta['label']}]"
    if "end" in token.meta:
        return "![" if token.type == "image" else ""
    return token.content if token.type in ("text", "code_inline", "html_inline") else token.markup
