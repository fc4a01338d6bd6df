"""Finishes a graph that has been derived from a data set's own labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cgli_allennlp.flow.types import Action, Filler, Instructions, Mention, Omission
from cgli_allennlp.text.spans import Span


def with_divisions(actions: Sequence[Action]) -> tuple[Action, ...]:
    """Marks a result as divided wherever a later action takes it again."""
    last_taker = {taken: index for index, action in enumerate(actions) for taken in action.takes}
    return tuple(
        replace(action, divides=tuple(taken for taken in action.takes if last_taker[taken] > index))
        for index, action in enumerate(actions)
    )


def without_overlaps(mentions: Iterable[Mention], actions: Sequence[Action]) -> tuple[Mention, ...]:
    """Keeps, in reading order, the first mention of any words that are no verb."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: mention.span):
        others = [*(one.span for one in kept[-1:]), *(action.span for action in actions)]
        if not any(overlap(mention.span, other) for other in others):
            kept.append(mention)
    return tuple(kept)


def overlap(first: Span, second: Span) -> bool:
    """Says whether two spans share a character."""
    return first.sentence == second.sentence and first.start < second.end and second.start < first.end


def omission_after(instructions: Instructions, verb: Span, fillers: Iterable[Filler]) -> Omission:
    """Returns the gap that stands before the word, or the punctuation, that follows a verb."""
    is_spaced = instructions.sentences[verb.sentence][verb.end : verb.end + 1].isspace()
    return Omission(verb.sentence, verb.end + is_spaced, tuple(fillers))
