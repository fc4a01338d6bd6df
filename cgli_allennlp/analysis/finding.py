"""One thing that a rule has to say about a document."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import Field, with_config

from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.shapes import CONFIG, WHOLE, Index, Number, dump, parse

_FromOne = Annotated[int, Field(ge=1), WHOLE]

NOT_CHECKED = "not-checked"
_WITHOUT_COMMENTS = (".docx", ".pdf", ".rst", ".jsonld")


class Severity(StrEnum):
    """Says how serious a finding is. An error or a warning makes `cgli check` exit with status 1."""

    ERROR = "error"
    WARNING = "warning"
    SUGGESTION = "suggestion"


@dataclass(frozen=True)
class Position:
    """Gives a place in the user's file. Lines and columns count from 1."""

    line: _FromOne
    column: _FromOne


@with_config(CONFIG)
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
    line: _FromOne
    column: _FromOne
    rule: str
    severity: Severity
    message: str
    confidence: Number | None = None
    related: tuple[Position, ...] = ()
    source_start: Index | None = field(default=None, compare=False)
    end: Position | None = None

    def to_json(self) -> JsonObject:
        """Returns the finding as it stands in an analysis's JSON."""
        return dump(self)

    @classmethod
    def from_json(cls, record: JsonObject) -> "Finding":
        """Reads back a `record` that `to_json` has written, or raises `InputError`."""
        return parse(cls, record)


def can_comment(rule: str, file: str) -> bool:
    return rule != NOT_CHECKED and not file.lower().endswith(_WITHOUT_COMMENTS)


def how_to_silence(rule: str, file: str = "") -> str:
    if not can_comment(rule, file):
        return f'To silence it, add "{rule}" to per-file-ignores in cgli.toml.'
    return f"To silence it, put <!-- cgli-disable-next-line {rule} --> above its line."
