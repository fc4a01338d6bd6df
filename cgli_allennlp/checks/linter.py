"""Checks the documents of one file at a time."""

from collections.abc import Iterator
from pathlib import Path

from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.pipeline import Pipeline
from cgli_allennlp.analysis.result import Answer, DocumentKind
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.checks.outcomes import Checked, Failed, Outcome, SkipReason
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.running import in_file, run_rules
from cgli_allennlp.checks.silencing import Silences
from cgli_allennlp.checks.targets import Target, skipped
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.documents.reading import read_documents
from cgli_allennlp.plugin.devices import default_device


class Linter:
    """Runs each file's own rules, over an analysis that leaves out the slow models that no rule needs."""

    def __init__(self, kind: str, flow_model: Path | None, trip_model: Path | None) -> None:
        models = Models({"flow": flow_model, "trip": trip_model}, default_device())
        # The grid and the gaps of instructions cost nothing, since they are read off the flow graph.
        wanted = {
            one: set(Answer) if one == DocumentKind.INSTRUCTIONS else {Answer.CONFLICTS}
            for one in DocumentKind
        }
        self._pipeline = Pipeline(models, Settings(None if kind == "auto" else DocumentKind(kind)), wanted)

    def check(self, target: Target) -> Iterator[Outcome]:
        """Yields what came of checking each document in the file of `target`."""
        rules = target.selection.rules()
        for document in read_documents(target.path):
            if isinstance(document, Failure):
                yield Failed(target.file, document.error)
            elif not (document.steps or target.needs_steps) and document.line is None:
                yield skipped(target.path, SkipReason.NO_PROCEDURE, target.selection)
            else:
                yield self._checked(document, target.file, rules)

    def _checked(self, document: Document, file: str, rules: list[Rule]) -> Checked | Failed:
        (analysis,) = self._pipeline([document])
        if isinstance(analysis, Failure):
            return Failed(file, analysis.error)
        in_text = tuple(run_rules(rules, analysis, Silences(analysis)))
        findings = tuple(in_file(finding, analysis) for finding in in_text)
        return Checked(file, findings, document.text, None if document.line is None else in_text)
