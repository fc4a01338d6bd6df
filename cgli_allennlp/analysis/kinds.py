"""The kinds of document, and of answer. Rules name them, and a cached check must not wait for more."""

from enum import Enum, StrEnum, auto


class DocumentKind(StrEnum):
    """Says what a document is, and so which models read it."""

    INSTRUCTIONS = "instructions"
    PROCESS = "process"
    STORY = "story"


class Answer(Enum):
    """Names what a stage assigns, and what a stage or a rule needs."""

    KIND = auto()
    FLOW = auto()
    SUPPLY_USES = auto()
    REFERENCES = auto()
    # The entities' names, and then their states.
    ENTITIES = auto()
    GRID = auto()
    CONFLICTS = auto()
