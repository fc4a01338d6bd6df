"""Checks the documents of one file at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.pipeline import Pipeline
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.checks.outcomes import Checked, Failed, Outcome, SkipReason
from cgli_allennlp.checks.running import in_file, run_rules
from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.checks.silencing import Silences
from cgli_allennlp.checks.targets import Target, skipped
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.documents.reading import documents_in, read_documents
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

    def check(self, target: Target, data: bytes | None = None) -> Iterator[Outcome]:
        """Yields what came of checking each document in the file of `target`, or in `data` in its place."""
        documents = (
            read_documents(target.path, target.file) if data is None else documents_in(data, target.file)
        )
        for document in documents:
            if isinstance(document, Failure):
                yield Failed(target.file, document.error)
            elif not (document.steps or target.needs_steps) and document.line is None:
                yield skipped(Path(target.file), SkipReason.NO_PROCEDURE, target.selection)
            elif isinstance(analysis := self.analysis(document, target.selection), Failure):
                yield Failed(target.file, analysis.error)
            else:
                findings = tuple(in_file(finding, analysis) for finding in analysis.findings)
                yield Checked(
                    target.file, findings, document.text, None if document.line is None else analysis.findings
                )

    def analysis(self, document: Document, selection: Selection) -> Analysis | Failure:
        """Its findings' lines count in the document's own text."""
        (analysis,) = self._pipeline([replace(document, synonyms=selection.synonyms)])
        if isinstance(analysis, Analysis):
            analysis.findings = tuple(run_rules(selection.rules(), analysis, Silences(analysis)))
        return analysis
