"""The switches and thresholds of an analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """Holds every choice that the stages make apart from the models."""

    find_references: bool = True
    fill_references: bool = True
    find_conflicts: bool = True

    # A text counts as instructions if at least this share of its sentences are commands.
    command_share: float = 0.25

    candidates_per_gap: int = 3
    # A reference is filled in if the writer meant it with at least this probability, and it has no rival.
    fill_probability: float = 0.5

    # The story model learned from stories of five sentences.
    story_window: int = 5
    story_stride: int = 3
    # A verb that names the change leaves that model little to doubt.
    conflict_with_verb: float = 0.5
    # Alone, it must be sure of the reason too.
    conflict_alone: float = 0.85
    reason_alone: float = 0.3
