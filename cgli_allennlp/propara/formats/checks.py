"""What every format requires of a paragraph."""

from collections.abc import Sequence

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import index_by_id
from cgli_allennlp.propara.types import ABSENT, Action, Change, Entity, Paragraph
from cgli_allennlp.text.spelling import standard

_ACTION_RULES = {
    Action.NONE: "needs two equal states",
    Action.CREATE: f'goes from "{ABSENT}" to a place',
    Action.MOVE: "goes from a place to a place",
    Action.DESTROY: f'goes from a place to "{ABSENT}"',
}


def by_id(paragraphs: Sequence[Paragraph], role: str) -> dict[str, Paragraph]:
    indexed = index_by_id(paragraphs, "paragraph", role)
    for paragraph in paragraphs:
        if not paragraph.is_labelled:
            raise InputError(f"{paragraph.label} of the {role} has no states. Use a file that has them.")
    return indexed


def labelled_entity(name: str, states: tuple[str, ...], sentence_count: int) -> Entity:
    if len(states) != sentence_count + 1:
        raise InputError(
            f'"{name}" has {len(states)} states, but {sentence_count} sentences need {sentence_count + 1}. '
            "Give its state before the first sentence, and one after each."
        )
    # The silver file's locations begin with a space.
    states = tuple(standard(state).strip() for state in states)
    if "" in states:
        raise InputError(f'"{name}" has an empty state. Write a place, "?" if unknown or "-" if absent.')
    return Entity.from_states(name, states)


def checked_change(name: str, action: str, before: str, after: str) -> Change:
    try:
        change = Change(Action(action.strip().upper()), standard(before), standard(after))
    except ValueError:
        raise InputError(f'"{action}" is not an action. Write NONE, CREATE, MOVE or DESTROY.') from None
    if not change.is_valid():
        raise InputError(
            f'"{name}" goes from "{before}" to "{after}", but {change.action} '
            f"{_ACTION_RULES[change.action]}. Correct the action or the states."
        )
    return change
