"""Paragraphs as JSON objects: the data set's grids, and the predictor's input and output."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject, parse_objects
from cgli_allennlp.io.records import Record, given_id
from cgli_allennlp.io.shapes import NEVER_WRITTEN, UNLESS_EMPTY, Shape, Strings, dump, or_only, parse
from cgli_allennlp.propara.formats.checks import checked_change, labelled_entity
from cgli_allennlp.propara.formats.state_words import StateWords
from cgli_allennlp.propara.summary import Summary, summarize
from cgli_allennlp.propara.types import Action, Entity, Paragraph
from cgli_allennlp.text.passage import check_text
from cgli_allennlp.text.spans import Span


class TrackedEntity(Shape):
    """What happens to one thing."""

    name: str
    states: Strings = ()
    """Its place before the first sentence and after each one: `-` if it does not exist, `?` if unknown."""
    spans: tuple[Span | None, ...] = ()
    """For each state, the `[sentence, start, end]` of the words that name the place."""
    actions: tuple[Action, ...] = ()
    """What each sentence does to it."""
    confidence: tuple[float, ...] = ()
    """The probability of each action."""

    def entity(self, sentence_count: int | None, words: StateWords) -> Entity:
        if "states" not in self.model_fields_set:
            return Entity(self.name)
        count = len(self.states) - 1 if sentence_count is None else sentence_count
        entity = labelled_entity(self.name, self.states, count)
        entity = self._with_actions(entity, words) if self.actions else words.entity(entity)
        return replace(entity, spans=self.spans, confidence=self.confidence)

    def _with_actions(self, entity: Entity, words: StateWords) -> Entity:
        if len(self.actions) != (count := len(entity.changes)):
            raise InputError(
                f'"{self.name}" has {len(self.actions)} actions. Give {count}: one per sentence.'
            )
        steps = [(action, *pair) for action, pair in zip(self.actions, pairwise(entity.states), strict=True)]
        state = words.for_steps(steps)
        changes = (checked_change(self.name, action, state(old), state(new)) for action, old, new in steps)
        return Entity(self.name, tuple(changes))


class Grid(Record):
    """Whether each thing exists after each sentence, and where it is."""

    prompt: Annotated[str, UNLESS_EMPTY] = ""
    """The paragraph's question, or the document's title."""
    sentences: Strings = ()
    entities: tuple[Annotated[TrackedEntity, or_only("name", TrackedEntity)], ...]
    states: Annotated[tuple[Strings, ...] | None, NEVER_WRITTEN] = None
    """The data set has the entities' states here, with a row for each."""
    summary: Summary = Summary((), (), (), ())

    @classmethod
    def of(cls, paragraph: Paragraph, **more: Any) -> Self:
        entities = tuple(
            TrackedEntity(
                name=one.name,
                states=one.states,
                spans=one.spans,
                actions=one.actions,
                confidence=one.confidence,
            )
            for one in paragraph.entities
        )
        return cls(
            id=paragraph.id,
            prompt=paragraph.prompt,
            sentences=paragraph.sentences,
            entities=entities,
            summary=summarize(paragraph.entities),
            **more,
        )

    def paragraph(self, words: StateWords | None = None, need_text: bool = True) -> Paragraph:
        """`words` notes the doubtful states. Without `need_text`, the states are enough."""
        has_text, words = "sentences" in self.model_fields_set, words or StateWords()
        if need_text and not has_text:
            raise InputError('"sentences" is missing. Add it, as a list of strings.')
        count = len(self.sentences) if has_text else None
        entities = tuple(entity.entity(count, words) for entity in self._tracked())
        if has_text:
            check_text(self.sentences, tuple(entity.name for entity in entities))
        elif not all(entity.changes for entity in entities):
            raise InputError('"sentences" is missing, and so are some states. Add one or the other.')
        elif len({len(entity.changes) for entity in entities}) > 1:
            raise InputError(
                "the entities have different numbers of states. Give each one more than the steps."
            )
        return Paragraph(self.id, self.sentences, entities, self.prompt)

    def _tracked(self) -> tuple[TrackedEntity, ...]:
        if self.states is None or any(entity.states for entity in self.entities):
            return self.entities
        if len(self.states) != (count := len(self.entities)):
            raise InputError(f'"states" does not have {count} rows. Give one list of states per entity.')
        rows = zip(self.entities, self.states, strict=True)
        return tuple(TrackedEntity(name=entity.name, states=states) for entity, states in rows)


def read(path: Path, text: str, faults: Faults, words: StateWords, need_text: bool) -> list[Paragraph]:
    """Returns the paragraphs in the `text` of the file at `path`, and adds the faulty ones to `faults`."""
    paragraphs = []
    for number, record in parse_objects(path, text, faults.add):
        with faults.of(given_id(record)), located(path, number):
            paragraphs.append(parse(Grid, record).paragraph(words, need_text))
    return paragraphs


def from_json(record: JsonObject) -> Paragraph:
    return parse(Grid, record).paragraph()


def to_json(paragraph: Paragraph) -> JsonObject:
    return dump(Grid.of(paragraph))
