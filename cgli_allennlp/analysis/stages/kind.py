"""Decides what kind of document it is, and so which of the later stages it meets."""

from dataclasses import replace

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.documents.document import Document
from cgli_allennlp.text.commands import is_command, is_narration


class ChooseKind(Stage):
    """Tells instructions by a list of supplies or by commands, and a story by its narration."""

    name = "kind"

    def run(self, draft: Draft) -> Draft:
        return replace(draft, kind=self.settings.kind or self._kind_of(draft.document))

    def _kind_of(self, document: Document) -> DocumentKind:
        # This comes first, since it needs no parse.
        if document.supplies:
            return DocumentKind.INSTRUCTIONS
        parses = document.parses
        if sum(map(is_command, parses)) >= self.settings.command_share * len(parses):
            return DocumentKind.INSTRUCTIONS
        is_story = sum(map(is_narration, parses)) >= self.settings.narration_share * len(parses)
        return DocumentKind.STORY if is_story else DocumentKind.PROCESS
