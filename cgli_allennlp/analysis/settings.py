"""The switches and thresholds of an analysis."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from cgli_allennlp.analysis.kinds import DocumentKind

# The command line imports this file, and must start quickly.
if TYPE_CHECKING:
    from cgli_allennlp.modules.entity_finder import EntityFinder


class Tracker(StrEnum):
    """The model that fills in the grid of instructions."""

    FLOW = "flow"
    PROPARA = "propara"


class Resolver(StrEnum):
    """The model that finds the gaps in instructions."""

    FLOW = "flow"
    IMPLICIT = "implicit"


@dataclass(frozen=True)
class Settings:
    """Holds every choice that the stages make apart from the models' weights."""

    # None lets each document's own sentences decide.
    kind: DocumentKind | None = None
    tracker: Tracker = Tracker.FLOW
    resolver: Resolver = Resolver.FLOW
    fill_references: bool = True
    entity_finder: "EntityFinder | None" = None

    # A text counts as instructions if at least this share of its sentences are commands or give measures.
    command_share: float = 0.25
    # Otherwise it is a story if this share are about people, or in the past tense.
    narration_share: float = 0.5

    candidates_per_gap: int = 3
    # A reference is filled in if the writer meant it with at least this probability, and it has no rival.
    fill_probability: float = 0.5

    # The TRIP model learned from stories of five sentences.
    story_window: int = 5
    story_stride: int = 3
    # A conflict is reported from this probability, where a story or a verb gives the model firm ground.
    conflict_probability: float = 0.5
    # In other texts, the model alone must be sure of both the pair and the reason.
    conflict_alone: float = 0.85
    reason_alone: float = 0.3
