"""Lists the words for things in the steps, as the flow model has tagged them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.lines import Fit, kind_words, stems
from cgli_allennlp.analysis.supplies.types import Use
from cgli_allennlp.documents.document import Part
from cgli_allennlp.flow.names import PRONOUNS
from cgli_allennlp.flow.types import Mention, MentionKind
from cgli_allennlp.text.quantities.quantity import folded
from cgli_allennlp.text.spans import Span

_ONE_NAME = re.compile(r"(?:(?! (?:and|or) |[,/&]).)+")
_JOINT = re.compile(r"^\s*(?:(?:and|or) )?")
# The tagger leaves out a screw's size, as it does amounts.
_SIZE_BEFORE = re.compile(r"\bm[\d.]+(?: ?[x\u00d7] ?\d+(?: ?mm)?)? $")


@dataclass(eq=False)
class Phrase:
    """A use whose lines are still being settled."""

    span: Span
    text: str
    mention: Mention
    # Its sentence in lower case, up to it and from its end.
    before: str
    after: str
    fit: Fit = Fit.NONE
    lines: list[int] = field(default_factory=list)

    @property
    def words(self) -> str:
        return kind_words(self.text)

    @property
    def is_new(self) -> bool:
        return self.mention.kind == MentionKind.NEW

    @property
    def use(self) -> Use:
        is_literal = self.fit >= Fit.MODIFIER
        return Use(
            self.span,
            self.text,
            tuple(self.lines),
            self.is_new,
            self.mention.confidence,
            is_literal,
            self.mention.kind == MentionKind.EQUIPMENT,
        )


def phrases_in(analysis: Analysis, section: int) -> Iterator[Phrase]:
    """Gives "salt and pepper" as two."""
    for mention in (analysis.flow and analysis.flow.mentions) or ():
        step = analysis.document.steps[mention.span.sentence]
        if step.source.section != section or mention.kind == MentionKind.PRODUCT:
            continue
        sentence = folded(step.plain.text)
        for name in _ONE_NAME.finditer(sentence, *plain_range(step, mention.span)):
            start = name.end() - len(_JOINT.sub("", name[0]))
            start -= len(size[0]) if (size := _SIZE_BEFORE.search(sentence, 0, start)) else 0
            end = name.start() + len(name[0].rstrip())
            if stems(sentence[start:end]) and sentence[start:end] not in PRONOUNS:
                span = Span(mention.span.sentence, start, end)
                yield Phrase(span, step.plain.text[start:end], mention, sentence[:start], sentence[end:])


def plain_range(step: Part, span: Span) -> tuple[int, int]:
    """Moves a span from the writer's sentence to its plain text."""
    inside = [at for at, one in enumerate(step.plain.origins) if one and span.start <= one[0] < span.end]
    return (inside[0], inside[-1] + 1) if inside else (0, 0)
