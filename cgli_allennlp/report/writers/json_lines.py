"""The format `json`."""

import json
from collections.abc import Iterable
from typing import TextIO

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.report.writer import Writer


@Writer.register("json")
class JsonLinesWriter(Writer):
    """Writes one JSON object on a line for each document."""

    suffixes = (".json", ".jsonl")

    def write(self, results: Iterable[Analysis | Failure], file: TextIO) -> None:
        for result in results:
            print(json.dumps(result.to_json(), ensure_ascii=False), file=file, flush=True)
