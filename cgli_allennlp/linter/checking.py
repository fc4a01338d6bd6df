"""Checks the documents of one file at a time."""

from collections.abc import Iterator
from pathlib import Path

from cgli_allennlp.analysis.result import DocumentKind
from cgli_allennlp.analyzer import Analyzer
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.checks.running import in_file, run_rules
from cgli_allennlp.checks.silencing import Silences
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.documents.reading import read_documents
from cgli_allennlp.linter.targets import Target, skipped
from cgli_allennlp.report.findings.outcomes import Checked, Failed, Outcome, SkipReason


class Linter:
    """Runs each file's own rules, over an analysis that leaves out the slow models that no rule needs."""

    def __init__(self, kind: str, flow_model: Path | None, trip_model: Path | None) -> None:
        self._analyzer = Analyzer(kind=kind, flow_model=flow_model, trip_model=trip_model, select=())
        # Instructions still get their grid and their gaps, which are read off the flow graph.
        stages = self._analyzer.stages
        del stages["references"], stages["grid"]
        stages["entities"].kinds = frozenset({DocumentKind.INSTRUCTIONS})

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
        (analysis,) = self._analyzer.analyze_many([document])
        if isinstance(analysis, Failure):
            return Failed(file, analysis.error)
        in_text = tuple(run_rules(rules, analysis, Silences(analysis)))
        findings = tuple(in_file(finding, analysis) for finding in in_text)
        return Checked(file, findings, document.text, None if document.line is None else in_text)
