"""What every format requires of a paragraph."""

from collections.abc import Sequence

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.records import index_by_id
from cgli_allennlp.io.shapes import Strings, parse
from cgli_allennlp.propara.types import ABSENT, Action, Change, Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spelling import standard

_ACTION_RULES = {
    Action.NONE: "needs two equal states",
    Action.CREATE: f'goes from "{ABSENT}" to a place',
    Action.MOVE: "goes from a place to a place",
    Action.DESTROY: f'goes from a place to "{ABSENT}"',
}


def by_id(paragraphs: Sequence[Paragraph], role: str) -> dict[str, Paragraph]:
    """Returns the `paragraphs` by id, and refuses an unlabelled one. Messages call them the `role`."""
    indexed = index_by_id(paragraphs, "paragraph", role)
    for paragraph in paragraphs:
        if not paragraph.is_labelled:
            raise InputError(f"{paragraph.label} of the {role} has no states. Use a file that has them.")
    return indexed


def check_paragraph(paragraph: object) -> None:
    """Holds a `paragraph` that was built in Python to the rules that every file is held to."""
    if not isinstance(paragraph, Paragraph):
        raise InputError(f"the reader gave a {type(paragraph).__name__}. Return `Paragraph` objects.")
    with located(paragraph.label):
        if not all(isinstance(entity, Entity) for entity in paragraph.entities):
            raise InputError("its entities are not all `Entity` objects. Use `Entity.from_states`.")
        if isinstance(paragraph.sentences, str):
            raise InputError("its sentences are one string. Give a tuple with a string for each sentence.")
        check_text(
            parse(Strings, paragraph.sentences, "its text"),
            parse(Strings, paragraph.passage.entities, "the list of its entities' names"),
        )
        parse(str, paragraph.prompt, "its prompt")
        for entity in paragraph.entities:
            if entity.changes:
                states = parse(Strings, entity.states, f'the row of states for "{entity.name}"')
                labelled_entity(entity.name, states, len(paragraph.sentences))
            for change in entity.changes:
                checked_change(entity.name, change.action, change.before, change.after)


def check_all_or_none_labelled(entities: Sequence[Entity]) -> None:
    """Refuses half-labelled `entities`, whose labels training would otherwise pass over."""
    bare = [entity.name for entity in entities if not entity.changes]
    if 0 < len(bare) < len(entities):
        raise InputError(f'"{bare[0]}" has no states, though other entities do. Label it, or remove it.')


def labelled_entity(name: str, states: tuple[str, ...], sentence_count: int) -> Entity:
    """Returns the entity with these `states`, and refuses an empty one or a wrong number of them."""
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
    """Returns one change of the entity `name`, and refuses an `action` that does not fit its states."""
    try:
        change = Change(Action(action), standard(before), standard(after))
    except ValueError:
        raise InputError(f'"{action}" is not an action. Write NONE, CREATE, MOVE or DESTROY.') from None
    if not change.is_valid():
        raise InputError(
            f'"{name}" goes from "{before}" to "{after}", but {change.action} '
            f"{_ACTION_RULES[change.action]}. Correct the action or the states."
        )
    return change
