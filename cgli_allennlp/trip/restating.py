"""Says an example's states again in terms of another list of attributes."""

from dataclasses import replace
from functools import cache

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.trip.attributes import Attributes, State, listed, unknown_state
from cgli_allennlp.trip.formats.json_records import named_values, state_from_json
from cgli_allennlp.trip.types import Entity, Example


def restated(example: Example, attributes: Attributes) -> Example:
    """Matches by name. Any of `attributes` that `example` lacks is unknown, and its others are dropped."""
    if example.attributes == attributes:
        return example
    shared = {one.name for one in attributes} & {one.name for one in example.attributes}

    @cache
    def state(old: State) -> State:
        named = named_values(old, example.attributes)
        if not named:
            return unknown_state(attributes)
        if not shared:
            raise InputError(
                f"its attributes ({listed(example.attributes)}) have none in common with those needed here "
                f"({listed(attributes)}). Check the file, and the `attributes` of a config's readers."
            )
        return state_from_json({name: named[name] for name in named.keys() & shared}, attributes)

    def entity(old: Entity) -> Entity:
        return Entity(old.name, tuple(map(state, old.preconditions)), tuple(map(state, old.effects)))

    stories = (replace(story, entities=tuple(map(entity, story.entities))) for story in example.stories)
    return replace(example, stories=tuple(stories), attributes=attributes)
