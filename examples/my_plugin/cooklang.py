"""An input format: Cooklang, in which each paragraph is a step that marks its own ingredients."""

import re
from collections.abc import Iterator

from cgli_allennlp.documents.blocks import Block, Page
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.formats import DocumentFormat
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.text_files import decoded

_BLOCK = re.compile(r"^(?P<note>(?:>|--).*)|^\S.*(?:\n(?!>|--)\S.*)*", re.MULTILINE)
# As in "@olive oil{2%tbsp}", "@salt", "#pan" and "~{5%minutes}".
_MARKED = re.compile(r"[@#](?:([^@#~{}\n.,]+)\{[^{}]*\}|(\w+))|~\w*\{([^{}]*)\}")


@DocumentFormat.register("cooklang")
class Cooklang(DocumentFormat):
    suffixes = (".cook",)

    def read(self, data: bytes, name: str) -> Page:
        text = decoded(data, name)
        return Page(text, list(_blocks(text)), is_legible=False)


def _blocks(text: str) -> Iterator[Block]:
    whole = Rewritten.copied(text)
    for block in _BLOCK.finditer(text):
        if block["note"]:
            yield Block(whole[block.start() : block.end()], Kind.NOTE)
            continue
        pieces, position = [], block.start()
        for mark in _MARKED.finditer(text, *block.span()):
            group = mark.lastindex or 0
            words = Rewritten.copied(mark[group].replace("%", " "), mark.start(group))
            pieces += [whole[position : mark.start()], words]
            position = mark.end()
            if mark.group().startswith("@"):
                yield Block(words, Kind.SUPPLY)
        yield Block(Rewritten.joined([*pieces, whole[position : block.end()]]).stripped(), Kind.STEP)
