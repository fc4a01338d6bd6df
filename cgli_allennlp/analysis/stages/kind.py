"""Decides what kind of document it is, and so which of the later stages it meets."""

from dataclasses import replace

from cgli_allennlp.analysis.draft import DocumentKind, Draft
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.text.commands import is_command


class ChooseKind(Stage):
    """Takes a document for instructions if enough of its sentences are commands."""

    name = "kind"

    def run(self, draft: Draft) -> Draft:
        parses = draft.document.parses
        has_commands = sum(map(is_command, parses)) >= self.settings.command_share * len(parses)
        return replace(draft, kind=DocumentKind.INSTRUCTIONS if has_commands else DocumentKind.PROCESS)
