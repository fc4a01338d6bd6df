"""Decides what kind of document it is, and so which stages it meets."""

import re

from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.stages.base import Stage, parses_of
from cgli_allennlp.documents.document import Document
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import SENTENCE_WORDS
from cgli_allennlp.text.commands import gives_direction, is_narration
from cgli_allennlp.text.passage import SentenceError, check_text

# A very long word counts as several, as it does for an encoder.
_WORD_OR_MARK = re.compile(r"\w{1,16}|\S")


class ChooseKind(Stage):
    """Tells instructions by a list of supplies or by commands, and a story by its narration."""

    assigns = Answer.KIND

    def __call__(self, analyses: list[Analysis]) -> None:
        for analysis in analyses:
            _check_limits(analysis.document)
        for analysis in analyses:
            analysis.kind = self.settings.kind or self._kind_of(analysis)

    def _kind_of(self, analysis: Analysis) -> DocumentKind:
        # This comes first, since it needs no parse.
        if analysis.document.supplies:
            return DocumentKind.INSTRUCTIONS
        parses = parses_of(analysis)
        if sum(map(gives_direction, parses)) >= self.settings.command_share * len(parses):
            return DocumentKind.INSTRUCTIONS
        is_story = sum(map(is_narration, parses)) >= self.settings.narration_share * len(parses)
        return DocumentKind.STORY if is_story else DocumentKind.PROCESS


def _check_limits(document: Document) -> None:
    """Refuses a document that no model should be asked to read."""
    sentences = tuple(step.text for step in document.steps)
    if not sentences:
        raise InputError("there are no steps in this text. Give at least one sentence.")
    check_text(sentences, (*(document.entities or ()), *document.added_entities))
    for index, step in enumerate(document.steps):
        if (count := len(_WORD_OR_MARK.findall(step.plain.text))) > SENTENCE_WORDS:
            complaint = f"has {count:,} words and marks, and the limit is {SENTENCE_WORDS}."
            raise SentenceError(index, len(sentences), f"{complaint} Split it into shorter sentences.")
