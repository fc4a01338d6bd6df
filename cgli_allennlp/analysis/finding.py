"""One thing that a rule has to say about a document."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import object_list, optional_number, optional_string, whole_number

NOT_CHECKED = "not-checked"


class Severity(StrEnum):
    """Says how serious a finding is. An error or a warning makes `cgli check` exit with status 1."""

    ERROR = "error"
    WARNING = "warning"
    SUGGESTION = "suggestion"


@dataclass(frozen=True)
class Position:
    """Gives a place in the user's file. Lines and columns count from 1."""

    line: int
    column: int


@dataclass(frozen=True)
class Finding:
    """Says where a rule found something, what it is, and which other places have a part in it.

    # Parameters

    file : The name of the document's file, which is empty for a text that has none.
    line, column : Where the problem is, counted from 1.
    rule : The name of the rule that found it.
    severity : How serious it is.
    message : What is wrong, in a whole sentence.
    confidence : The probability that it is right, or None for a rule that no model weighs.
    related : The other places that have a part in it, such as the step that discarded a thing.
    source_start : The `start` of its sentence's or supply's source. It tells places apart in JSON Lines,
        where all of a document's findings share one line.
    end : The place just after the words that it is about, if that is known.
    """

    file: str
    line: int
    column: int
    rule: str
    severity: Severity
    message: str
    confidence: float | None = None
    related: tuple[Position, ...] = ()
    source_start: int | None = field(default=None, compare=False)
    end: Position | None = None

    def to_json(self) -> JsonObject:
        """Returns the finding as it stands in an analysis's JSON."""
        return asdict(self) | {"severity": self.severity.value, "related": list(map(asdict, self.related))}

    @classmethod
    def from_json(cls, record: JsonObject) -> "Finding":
        """Reads back a `record` that `to_json` has written, or raises `InputError`."""
        position, severity = _position(record), optional_string(record, "severity")
        start = record.get("source_start")
        if severity not in list(Severity):
            raise InputError(f'"severity" is "{severity}". Write one of: {", ".join(Severity)}.')
        return cls(
            optional_string(record, "file"),
            position.line,
            position.column,
            optional_string(record, "rule"),
            Severity(severity),
            optional_string(record, "message"),
            optional_number(record, "confidence"),
            tuple(map(_position, object_list(record, "related"))),
            None if start is None else whole_number(start, '"source_start"', range(10**9)),
            _position(record["end"]) if isinstance(record.get("end"), dict) else None,
        )


def _position(record: JsonObject) -> Position:
    return Position(
        *(whole_number(record.get(key), f'"{key}"', range(1, 10**9)) for key in ("line", "column"))
    )
