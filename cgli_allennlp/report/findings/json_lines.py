"""The format `json`."""

import json
from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.checks.outcomes import Outcome
from cgli_allennlp.report.findings.writer import FindingWriter

# A finding's other keys point into its analysis, which is not written here.
_KEYS = ("file", "line", "column", "rule", "severity", "message", "confidence", "related")


@FindingWriter.register("json")
class JsonLinesWriter(FindingWriter):
    """Writes one JSON object on a line for each finding, and for each file that was not checked."""

    suffixes = (".json", ".jsonl")

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        for outcome in outcomes:
            for finding in outcome.findings:
                record = finding.to_json()
                print(json.dumps({key: record[key] for key in _KEYS}), file=file, flush=True)
