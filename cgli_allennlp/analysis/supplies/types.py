from dataclasses import dataclass, field

from cgli_allennlp.text.spans import Span

DEFAULT_PANTRY = ("salt", "pepper", "water", "oil")


@dataclass(frozen=True)
class Use:
    """The words for a thing in a step. The span counts in the step's plain text."""

    span: Span
    text: str
    # The lines of the list that they name, which are several for "the spices", and none if it is unlisted.
    lines: tuple[int, ...] = ()
    # Whether the step brings it in, by the flow graph.
    is_new: bool = False
    confidence: float | None = None
    # Whether it shares a word with its lines, which "the cheese" does not with "cheddar".
    is_literal: bool = False
    is_equipment: bool = False


@dataclass
class SupplyUses:
    uses: list[Use] = field(default_factory=list)
    # Words such as "the remaining ingredients", with the lines that no step names in any other way.
    catch_alls: list[Use] = field(default_factory=list)
    # The lines that no step names.
    unused: list[int] = field(default_factory=list)
    # The first use of each material that the list lacks.
    unlisted: list[Use] = field(default_factory=list)
    # An unused line and an unlisted use that are so alike that one may be meant for the other.
    confusions: list[tuple[int, Use]] = field(default_factory=list)
    # The lines that give a bare number of something that is never counted.
    measured: list[int] = field(default_factory=list)

    def of(self, line: int) -> list[Use]:
        return [use for use in self.uses if line in use.lines]
