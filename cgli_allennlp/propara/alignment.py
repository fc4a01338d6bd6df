"""Finds the gold locations in the text."""

from dataclasses import dataclass

from cgli_allennlp.propara.lemmas import LemmaIndex
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Paragraph
from cgli_allennlp.text.spans import PROMPT, Span

# Where one state's location occurs, nearest first. (None,) is no location, and () is one not in the text.
Occurrences = tuple[Span | None, ...]


def align(paragraph: Paragraph) -> list[list[Occurrences]]:
    """Returns, for each entity, where the place of each of its n + 1 states occurs in the text."""
    index = LemmaIndex(paragraph.passage)
    places = {place for entity in paragraph.entities for place in entity.states} - {ABSENT, UNKNOWN}
    found = {place: index.find(place) for place in places}
    return [
        [
            _nearest_first(found[place], state) if place in found else (None,)
            for state, place in enumerate(row)
        ]
        for row in (entity.states for entity in paragraph.entities)
    ]


def _nearest_first(spans: tuple[Span, ...], state: int) -> Occurrences:
    # State t follows sentence t - 1. What has been said counts for more than what is to come.
    return tuple(
        sorted(
            spans,
            key=lambda span: (span.sentence == PROMPT, span.sentence >= state, abs(span.sentence - state)),
        )
    )


def in_reading_order(occurrences: Occurrences) -> Occurrences:
    """Puts the first occurrence in the sentences first, and the prompt's last."""
    return tuple(sorted(occurrences, key=lambda span: (span.sentence == PROMPT, *span) if span else ()))


@dataclass
class AlignmentCount:
    """Counts the gold locations, and those that the sentences do not have."""

    locations: int = 0
    not_in_sentences: int = 0
    only_in_prompt: int = 0

    def add(self, aligned: list[list[Occurrences]]) -> None:
        """Counts the locations of one paragraph, as `align` returns them."""
        for occurrences in (state for entity in aligned for state in entity if state != (None,)):
            outside = all(span and span.sentence == PROMPT for span in occurrences)
            self.locations += 1
            self.not_in_sentences += outside
            self.only_in_prompt += outside and bool(occurrences)

    def __str__(self) -> str:
        return (
            f"{self.not_in_sentences} of {self.locations} locations "
            f"({self.not_in_sentences / self.locations:.1%}) cannot be aligned with a span of a sentence; "
            f"{self.only_in_prompt} of those are in the prompt. "
            "With skip_unaligned, the span loss leaves out what it cannot find."
        )
