"""The six actions that the model predicts. Three of them are written as NONE."""

from enum import IntEnum

from cgli_allennlp.propara.types import ABSENT, Action, Entity


class Tag(IntEnum):
    """Says what a step does to an entity, with NONE divided by whether the entity exists."""

    # Archives depend on this order.
    NOT_YET_CREATED = 0
    CREATE = 1
    EXIST = 2
    MOVE = 3
    DESTROY = 4
    ALREADY_DESTROYED = 5

    @property
    def action(self) -> Action:
        """Returns the action that files have for this tag."""
        return Action.__members__.get(self.name, Action.NONE)

    @property
    def exists_before(self) -> bool:
        """Says whether the entity exists before the step."""
        return self in (Tag.EXIST, Tag.MOVE, Tag.DESTROY)

    @property
    def exists_after(self) -> bool:
        """Says whether the entity exists after the step."""
        return self in (Tag.CREATE, Tag.EXIST, Tag.MOVE)


def tags_of(entity: Entity) -> list[Tag]:
    """Returns the tag of each change of a labelled `entity`."""
    tags, has_existed = [], False
    for change in entity.changes:
        has_existed |= change.before != ABSENT
        if change.action != Action.NONE:
            tags.append(Tag[change.action])
        elif change.before != ABSENT:
            tags.append(Tag.EXIST)
        else:
            tags.append(Tag.ALREADY_DESTROYED if has_existed else Tag.NOT_YET_CREATED)
    return tags
