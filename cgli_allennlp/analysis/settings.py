"""The switches and thresholds of an analysis."""

from dataclasses import dataclass

from cgli_allennlp.analysis.result import DocumentKind


@dataclass(frozen=True)
class Settings:
    """Holds every choice that the stages make apart from the models."""

    # None lets each document's own sentences decide.
    kind: DocumentKind | None = None
    find_references: bool = True
    fill_references: bool = True
    find_conflicts: bool = True

    # A text counts as instructions if at least this share of its sentences are commands.
    command_share: float = 0.25
    # Otherwise it is a story if this share are about people, or in the past tense.
    narration_share: float = 0.5

    candidates_per_gap: int = 3
    # A reference is filled in if the writer meant it with at least this probability, and it has no rival.
    fill_probability: float = 0.5

    # The story model learned from stories of five sentences.
    story_window: int = 5
    story_stride: int = 3
    # A conflict is reported from this probability, where a story or a verb gives the model firm ground.
    conflict_probability: float = 0.5
    # In other texts, the model alone must be sure of both the pair and the reason.
    conflict_alone: float = 0.85
    reason_alone: float = 0.3
