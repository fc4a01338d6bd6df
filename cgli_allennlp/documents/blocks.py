"""What every format gives: a text, and its headings, paragraphs, list items and table cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from cgli_allennlp.documents.document import Kind, Unread
from cgli_allennlp.documents.rewriting import Rewritten

# The level of a line that only looks like a heading. It ranks below every real one.
LINE_LEVEL = 10


class Marker(Enum):
    """Says what opens a block."""

    NONE = auto()
    BULLET = auto()
    NUMBER = auto()
    CELL = auto()


class Link(Enum):
    """Says where a block that is nothing but links leads."""

    WITHIN_PAGE = auto()
    ELSEWHERE = auto()

    @classmethod
    def to(cls, address: str) -> "Link":
        return cls.WITHIN_PAGE if address.startswith("#") else cls.ELSEWHERE


@dataclass(frozen=True)
class Block:
    """Holds one heading, paragraph, list item or table cell of a page."""

    # What a reader sees, with its origins in the page's text.
    text: Rewritten
    # A format gives this where it knows it, as for headings and code. `sections` settles the rest.
    kind: Kind | None = None
    # A heading's rank, from 1.
    level: int = 0
    marker: Marker = Marker.NONE
    # The writer's own number.
    label: str | None = None
    # How many list items hold it, counting itself.
    depth: int = 0
    # Whether a blank line, or the start of a list, comes before it.
    follows_gap: bool = False
    section: int = 0
    link: Link | None = None
    # The rest are for supplies, as in `Part`. One is taken if it is listed under the last step.
    amount: str = ""
    group: str = ""
    is_equipment: bool = False
    is_taken: bool = False

    @property
    def words(self) -> str:
        """Returns the block's text as a plain string."""
        return self.text.text

    @property
    def start(self) -> int:
        """Returns the offset at which the block starts in the page's text."""
        return next((origin[0] for origin in self.text.origins if origin), 0)


@dataclass(frozen=True)
class Page:
    """Holds the text that lines and offsets count in, and its blocks in reading order."""

    text: str
    blocks: Sequence[Block]
    # Whether people read the text itself, as they do Markdown, and not a rendering of it, as with HTML.
    is_legible: bool = True
    unread: Sequence[Unread] = ()
