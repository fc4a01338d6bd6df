"""What every format requires of a story."""

from collections.abc import Sequence

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import whole_number
from cgli_allennlp.text.conflicts import Conflict
from cgli_allennlp.trip.attributes import UNKNOWN, State


def checked_conflict(value: object, sentence_count: int) -> Conflict:
    """Returns `value` as a conflict, which must be two of the sentences with the earlier first."""
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f"the conflict is {value!r}. Write two sentence indices, such as [0, 2].")
    first, second = (
        whole_number(index, "a sentence of the conflict", range(sentence_count)) for index in value
    )
    if first >= second:
        raise InputError(f"the conflict is {value}. Write two different sentences, the earlier first.")
    return first, second


def padded(
    name: str, states: Sequence[State], sentence_count: int, unknown: State = UNKNOWN
) -> tuple[State, ...]:
    """Fills in the last rows that a few of the data set's stories lack, as the official scorer does."""
    if len(states) > sentence_count:
        raise InputError(
            f'"{name}" has {len(states)} states for {sentence_count} sentences. Give one for each.'
        )
    return (*states, *[unknown] * (sentence_count - len(states)))
