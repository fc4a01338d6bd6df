"""Examples as JSON objects: the predictor's input and output."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject
from cgli_allennlp.io.records import Record
from cgli_allennlp.io.shapes import UNLESS_NONE, WHOLE, Number, Shape, Strings, dump, or_only, parse
from cgli_allennlp.text.conflicts import Conflict, Reason, checked_conflict
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, State, padded, unknown_state
from cgli_allennlp.trip.formats.attribute_lists import AttributeList, ListedAttribute, value_index
from cgli_allennlp.trip.types import Entity, Example, Story

# Stands in for the length of a story that comes without its sentences.
_ANY_LENGTH = 10**6
ONE_OR_TWO = Field(min_length=1, max_length=2)


class StoryEntity(Shape):
    """The physical states of one thing, as values by attribute for each sentence."""

    name: str = ""
    preconditions: tuple[dict[str, str], ...] = ()
    """What each sentence needs to be true."""
    effects: tuple[dict[str, str], ...] = ()
    """What each sentence makes true."""

    @classmethod
    def of(cls, entity: Entity, attributes: Attributes) -> "StoryEntity":
        return cls(
            name=entity.name,
            preconditions=tuple(named_values(state, attributes) for state in entity.preconditions),
            effects=tuple(named_values(state, attributes) for state in entity.effects),
        )

    def entity(self, sentence_count: int, attributes: Attributes) -> Entity:
        if not (sides := {"preconditions", "effects"}) & self.model_fields_set:
            return Entity(self.name)
        with located(f'"{self.name}"'):
            if missing := sides - self.model_fields_set:
                raise InputError(f'"{min(missing)}" is missing. Add it, with an object for each sentence.')
            states = [
                [state_from_json(one, attributes) for one in side]
                for side in (self.preconditions, self.effects)
            ]
        length = sentence_count or max(map(len, states))
        return Entity(
            self.name, *(padded(self.name, side, length, unknown_state(attributes)) for side in states)
        )


class JudgedStory(Shape):
    """Whether a story could happen, and if not, why."""

    sentences: Strings = ()
    plausibility: Number | None = None
    conflict: Conflict | None = None
    """The two sentences that clash."""
    conflict_confidence: Number | None = None
    reason: Reason | None = None
    reason_confidence: Number | None = None
    entities: tuple[Annotated[StoryEntity, or_only("name", StoryEntity)], ...]

    @classmethod
    def of(cls, story: Story, attributes: Attributes) -> "JudgedStory":
        entities = [StoryEntity.of(one, attributes) for one in story.entities]
        return cls.model_validate(vars(story) | {"entities": entities})

    def story(self, attributes: Attributes) -> Story:
        entities = tuple(one.entity(len(self.sentences), attributes) for one in self.entities)
        if "sentences" in self.model_fields_set:
            check_text(self.sentences, tuple(entity.name for entity in entities))
        self.check(self.conflict)
        if self.reason:
            self.reason.checked_among(len(entities))
        return replace(Story(**dict(self)), entities=entities)

    def check(self, conflict: Conflict | None) -> None:
        if conflict:
            checked_conflict(conflict, len(self.sentences) or _ANY_LENGTH)


class JudgedStories(Record):
    """The judgement of one story, or of two."""

    plausible_story: Annotated[int, Field(ge=0, le=1), WHOLE] | None = None
    """Which of two stories is the plausible one."""
    conflict: Conflict | None = None
    """The sentences that clash in the other story."""
    stories: Annotated[tuple[JudgedStory, ...], ONE_OR_TWO]
    attributes: Annotated[AttributeList | None, UNLESS_NONE] = None
    """What the states are made of, if that is not TRIP's 20 attributes."""

    @classmethod
    def of(cls, example: Example) -> "JudgedStories":
        attributes = example.attributes
        return cls(
            id=example.id,
            plausible_story=example.plausible_story,
            conflict=example.conflict,
            stories=tuple(JudgedStory.of(story, attributes) for story in example.stories),
            attributes=None if attributes == ATTRIBUTES else tuple(map(ListedAttribute.of, attributes)),
        )

    def example(self, attributes: Attributes) -> Example:
        """Its states are in terms of `attributes`, unless it lists its own."""
        attributes = tuple(one.attribute() for one in self.attributes or ()) or attributes
        stories = []
        for number, story in enumerate(self.stories, 1):
            with located(f"story {number}"):
                stories.append(story.story(attributes))
        if self.plausible_story is None or len(stories) == 1:
            return Example(self.id, tuple(stories), attributes=attributes)
        self.stories[1 - self.plausible_story].check(self.conflict)
        return Example(self.id, tuple(stories), self.plausible_story, self.conflict, attributes=attributes)


class _UnreadStories(Record):
    stories: Annotated[list[JsonObject], ONE_OR_TWO]


def story_records(record: JsonObject) -> list[JsonObject]:
    """A lone story need not be wrapped in "stories"."""
    if "stories" not in record and record.keys() & {"sentences", "sentence_texts", "text"}:
        return [record]
    return parse(_UnreadStories, record).stories


def from_json(record: JsonObject, attributes: Attributes = ATTRIBUTES) -> Example:
    return parse(JudgedStories, record | {"stories": story_records(record)}).example(attributes)


def to_json(example: Example) -> JsonObject:
    return dump(JudgedStories.of(example))


def named_values(state: State, attributes: Attributes = ATTRIBUTES) -> dict[str, str]:
    """Returns the known values of `state`, by the names that `attributes` gives them."""
    return {
        attribute.name: attribute.values[value - 1]
        for attribute, value in zip(attributes, state, strict=True)
        if value
    }


def state_from_json(record: Mapping[str, str], attributes: Attributes) -> State:
    """Reads the values that `record` names for some of `attributes`. The others are unknown."""
    state, names = list(unknown_state(attributes)), [attribute.name for attribute in attributes]
    for name, value in record.items():
        if name not in names:
            raise InputError(
                f'"{name}" is not an attribute. Choose from: {", ".join(names)}. '
                "Or list your own as \"attributes\" in the file's first object or the reader's config."
            )
        index = names.index(name)
        state[index] = value_index(name, attributes[index].values, value)
    return tuple(state)
