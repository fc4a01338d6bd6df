"""The format `sarif`: the Static Analysis Results Interchange Format, version 2.1.0."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib.metadata import version
from typing import TextIO
from urllib.parse import quote

from cgli_allennlp.analysis.finding import Finding, Position, Severity, how_to_silence
from cgli_allennlp.checks.outcomes import Checked, Failed, Outcome
from cgli_allennlp.checks.rule import Rule, registered_rules
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.report.findings.writer import FindingWriter, from_current_folder

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.SUGGESTION: "note"}
# In a message, braces make a placeholder and square brackets make a link.
_LITERAL = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})


@FindingWriter.register("sarif")
class SarifWriter(FindingWriter):
    """Writes one run, whose notifications are the inputs that failed or were passed over."""

    suffixes = (".sarif",)

    def write(self, outcomes: Iterable[Outcome], file: TextIO) -> None:
        results: list[JsonObject] = []
        notifications: list[JsonObject] = []
        seen: Counter[str] = Counter()
        for outcome in outcomes:
            if isinstance(outcome, Checked):
                results += _results(outcome, seen)
            elif isinstance(outcome, Failed):
                notifications.append(_notification("error", outcome.error, outcome.file))
            else:
                notifications.append(_notification("note", f"Passed over: {outcome.why}.", outcome.file))
        invocation = {
            "executionSuccessful": all(one["level"] != "error" for one in notifications),
            "toolExecutionNotifications": notifications,
        }
        run = {
            "tool": {
                "driver": {
                    "name": "cgli",
                    "version": version("cgli-allennlp"),
                    "rules": list(map(_rule, registered_rules())),
                }
            },
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }
        print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2), file=file)


def _rule(rule: Rule) -> JsonObject:
    return {
        "id": rule.name,
        **dict.fromkeys(
            (
                "shortDescription",
                "fullDescription",
            ),
            _message(rule.description),
        ),
        "help": _message(f"{rule.description} {how_to_silence(rule.name)}"),
        "defaultConfiguration": {"enabled": rule.is_default, "level": _LEVELS[rule.severity]},
    }


def _results(checked: Checked, seen: Counter[str]) -> Iterator[JsonObject]:
    for finding, words in zip(checked.findings, checked.fingerprints(), strict=True):
        file = from_current_folder(finding.file).as_posix()
        digest = sha256(json.dumps([file, finding.rule, words]).encode()).hexdigest()[:16]
        seen[digest] += 1
        fingerprints = {"ruleAndWords/v1": f"{digest}:{seen[digest]}"}
        yield _result(finding, checked.file) | {"partialFingerprints": fingerprints}


def _result(finding: Finding, file: str) -> JsonObject:
    links = (f" See [line {one.line}]({number})." for number, one in enumerate(finding.related, 1))
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": finding.message.translate(_LITERAL) + "".join(links)},
        "locations": [_location(file, Position(finding.line, finding.column), finding.end)],
        "relatedLocations": [
            {"id": number, "message": _message("A related place."), **_location(file, position)}
            for number, position in enumerate(finding.related, 1)
        ],
        **({} if finding.confidence is None else {"properties": {"confidence": finding.confidence}}),
    }


def _notification(level: str, text: str, file: str) -> JsonObject:
    return {"level": level, "message": _message(text), "locations": [_location(file)]}


def _location(file: str, position: Position | None = None, end: Position | None = None) -> JsonObject:
    path = from_current_folder(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"region": {"startLine": position.line, "startColumn": position.column}} if position else {}
    if end:
        region["region"] |= {"endLine": end.line, "endColumn": end.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _message(text: str) -> JsonObject:
    return {"text": text.translate(_LITERAL)}
