"""What messages and reports call each sentence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Numbering:
    """Counts sentences from 1, unless it has a number and a line for each."""

    # An empty number is that of an unnumbered sentence among numbered steps.
    numbers: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()

    def number(self, sentence: int) -> str:
        """Returns the number by which readers know the `sentence` with this index."""
        return self.numbers[sentence] if self.numbers else str(sentence + 1)

    def name(self, sentence: int) -> str:
        """Returns "step 3", or "line 12" for a sentence that has no number."""
        number = self.number(sentence)
        return f"step {number}" if number else f"line {self.lines[sentence]}"


BY_POSITION = Numbering()
