"""A document, divided into its title, supplies, steps and notes."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Identifier, failure_record


class Kind(StrEnum):
    """Says what role a part of a document has."""

    TITLE = "title"
    HEADING = "heading"
    INTRODUCTION = "introduction"
    SUPPLY = "supply"
    STEP = "step"
    NOTE = "note"
    # Code and front matter, which no model reads.
    VERBATIM = "verbatim"
    COMMENT = "comment"


@dataclass(frozen=True)
class Source:
    """Says where a part is in the user's text. Lines and columns count from 1, and offsets from 0."""

    line: int
    start: int
    end: int
    column: int = 1
    # The writer's own number for the step.
    label: str | None = None
    # Which of the file's procedures it belongs to.
    section: int = 0
    # Just after the last character. An analysis that an older release stored has neither.
    end_line: int | None = None
    end_column: int | None = None


class Unread(NamedTuple):
    """Says, in whole sentences, what was left unread or may be misread at a place in the user's text."""

    message: str
    line: int = 1
    column: int = 1


class Anchor(NamedTuple):
    """Gives the line and column of one character of a part. Those after it follow on the same line."""

    offset: int
    line: int
    column: int


@dataclass(frozen=True)
class Part:
    """Holds one sentence of a step, one supply, or one block of any other text."""

    kind: Kind
    # What users are shown. In plain text and Markdown it is `document.text[source.start : source.end]`.
    text: str
    # What the models read, with the way back to offsets in `text`.
    plain: Rewritten
    source: Source
    # One for each place where `text` moves to a new line, or passes over markup that it leaves out.
    anchors: tuple[Anchor, ...] = ()
    # What a supply is listed under, such as "For the glaze" or a step. "Ingredients" alone makes no group.
    group: str = ""
    # Whether a supply is listed as a tool.
    is_equipment: bool = False
    # The index in `Document.steps` of the step that a supply is listed under, and that so uses it.
    taken_by: int | None = None
    # A supply's amount, where that is given apart from its name, as in a table.
    amount: str = ""

    @property
    def with_amount(self) -> str:
        """Returns a supply's plain text, after any amount that stands apart from it."""
        return f"{self.amount} {self.plain.text}".lstrip()

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and column, in the user's text, of an offset in `text`."""
        passed = bisect_right(self.anchors, offset, key=lambda anchor: anchor.offset)
        anchor = self.anchors[passed - 1] if passed else Anchor(0, self.source.line, self.source.column)
        return anchor.line, anchor.column + offset - anchor.offset

    def source_at(self, offset: int, end: int | None = None) -> Source:
        """Returns its source, pointing at the characters of `text` from `offset` to `end`."""
        line, column = self.position(offset)
        source = replace(self.source, line=line, column=column)
        if end is None or end <= offset:
            return source
        end_line, last_column = self.position(end - 1)
        return replace(source, end_line=end_line, end_column=last_column + 1)

    def plain_source(self, start: int, end: int) -> Source:
        """Does the same for characters of `plain.text`."""
        return self.source_at(*self.plain.original_range(start, end) or (0,))


@dataclass(frozen=True)
class Document:
    """Holds a text and its parts, in reading order."""

    id: Identifier
    text: str
    parts: tuple[Part, ...]
    title: str = ""
    # The user's own, in place of those that would be found.
    entities: tuple[str, ...] | None = None
    # The user's own, as well as those.
    added_entities: tuple[str, ...] = ()
    # The user's groups of names for one thing.
    synonyms: tuple[tuple[str, ...], ...] = ()
    # Its file, and its line there if it is one of many.
    file: str = ""
    line: int | None = None
    unread: tuple[Unread, ...] = ()

    @cached_property
    def steps(self) -> tuple[Part, ...]:
        """Returns a part for each sentence of the steps."""
        return tuple(part for part in self.parts if part.kind == Kind.STEP)

    @cached_property
    def supplies(self) -> tuple[Part, ...]:
        """Returns a part for each line of the list of supplies."""
        return tuple(part for part in self.parts if part.kind == Kind.SUPPLY)

    @cached_property
    def notes(self) -> tuple[Part, ...]:
        """Returns every part that is not a step, with the title and the supplies among them."""
        return tuple(part for part in self.parts if part.kind != Kind.STEP)

    @property
    def plain_title(self) -> str:
        """Returns the title as the models read it."""
        return Rewritten.plain(self.title).text

    def texts(self, kind: Kind) -> list[str]:
        """Returns the written text of each part of this `kind`."""
        return [part.text for part in self.parts if part.kind == kind]

    def failure(self, error: InputError) -> "Failure":
        """Returns the failure that `error` makes of this document, with its file and line in the message."""
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return Failure(self.id, f"{place}: {error}" if place else str(error))


@dataclass(frozen=True)
class Failure:
    """Stands for a document that could not be analysed.

    # Parameters

    id : The document's id, or None if it has none.
    error : The message, which gives the place, the cause and the fix.
    """

    id: Identifier
    error: str

    def to_json(self) -> JsonObject:
        """Returns the object that stands for this document in JSON output."""
        return failure_record(self.id, self.error)

    def to_rows(self) -> list[JsonObject]:
        """Returns the one row that stands for this document beside those of `Analysis.to_rows`."""
        return [{"document": self.id, "error": self.error}]
