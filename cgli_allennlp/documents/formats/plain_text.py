"""Plain text."""

import re

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.formats.base import DocumentFormat
from cgli_allennlp.documents.formats.html import Html
from cgli_allennlp.documents.formats.markdown import markdown_page
from cgli_allennlp.documents.layout.lines import line_blocks
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.limits import check_size
from cgli_allennlp.io.text_files import decoded

# A heading, a fence, a quotation, a table, front matter, emphasis, code, a link or a tag.
_MARKDOWN = re.compile(
    r"(?:^|(?<=\r)) {0,3}(?:#{1,6} |```|~~~ ?[a-z]|> |\|? ?:?-{3,}+:? ?\|)|\A(?:---|\+\+\+)\s+\w+ ?[:=]"
    r"|(?<![\w*])([*_`]|\*\*|__|~~)[^\W_][^*_`~\n]{0,200}\1(?!\w)|\]\(|</?(?:a|b|i|u|em|strong|code|span|br|sup|img)\b",
    re.MULTILINE,
)
_HTML_SOURCE = re.compile(
    r"\s*<(?:!doctype html|html|head|body|main|article|section|div|h[1-6]|p|[ou]l)\b(?!.*\n#+ ).*>\s*",
    re.I | re.DOTALL,
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


@DocumentFormat.register("text")
class PlainText(DocumentFormat):
    """Reads a text file, and takes it for Markdown if it has any such markup."""

    suffixes = (".txt", ".text")

    def read(self, data: bytes, name: str) -> Page:
        return text_page(decoded(data, name))


def text_page(text: str) -> Page:
    """Reads HTML source as HTML, and a text as Markdown only if it has some, as it would be misread."""
    check_size(len(text), "characters")
    if _HTML_SOURCE.fullmatch(text):
        return Html().read_text(text)
    if _MARKDOWN.search(text):
        return markdown_page(text)
    whole, pieces, comments, position = Rewritten.copied(text), [], [], 0
    for comment in _COMMENT.finditer(text):
        comments.append(Block(whole[comment.start() : comment.end()], Kind.COMMENT))
        pieces.append(whole[position : comment.start()])
        position = comment.end()
    blocks = line_blocks(Rewritten.joined([*pieces, whole[position:]]))
    return Page(
        text, sorted([*blocks, *comments], key=lambda block: block.start) if comments else list(blocks)
    )
