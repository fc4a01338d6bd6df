"""The format `json`."""

import json
from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.report.findings.outcomes import Checked, Outcome
from cgli_allennlp.report.findings.writer import FindingWriter

# A finding's other keys point into its analysis, which is not written here.
_KEYS = ("file", "line", "column", "rule", "severity", "message", "confidence", "related")


@FindingWriter.register("json")
class JsonLinesWriter(FindingWriter):
    """Writes one JSON object on a line for each finding, and nothing else."""

    suffixes = (".json", ".jsonl")

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        for outcome in outcomes:
            for finding in outcome.findings if isinstance(outcome, Checked) else ():
                record = finding.to_json()
                print(json.dumps({key: record[key] for key in _KEYS}), file=file, flush=True)
