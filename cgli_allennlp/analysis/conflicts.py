"""Chooses the conflicts that are worth a flag."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cgli_allennlp.analysis.lasting_changes import suspicions
from cgli_allennlp.text.things import Thing, names_of, plain_name, things_in
from cgli_allennlp.trip.model import CgliStory
from cgli_allennlp.trip.types import Conflict, Entity, Example, Story

# The model learned from stories of five sentences.
_WINDOW, _STRIDE = 5, 3
# A verb that names the change leaves the model little to doubt. Alone, it must be sure of the reason too.
_WITH_VERB, _ALONE, _REASON_ALONE = 0.5, 0.85, 0.3


class Flag(NamedTuple):
    sentences: Conflict
    # Its name, since it may not be among the tracked entities.
    entity: str
    attribute: str
    effect: str
    precondition: str
    confidence: float


def flags(model: CgliStory, sentences: Sequence[str]) -> list[Flag]:
    """At most one for each pair of sentences, in the order of the later one."""
    found: dict[Conflict, Flag] = {}
    for flag in (*_named_by_verbs(model, sentences), *_seen_by_model(model, sentences)):
        found.setdefault(flag.sentences, flag)
    return sorted(found.values(), key=lambda flag: flag.sentences[::-1])


def _named_by_verbs(model: CgliStory, sentences: Sequence[str]) -> Iterator[Flag]:
    """These may be any distance apart. The model reads the two sentences alone."""
    for pair, phrase, attribute, effect, needed in suspicions(sentences):
        name = plain_name(phrase, phrase.compound)
        story = _judged(model, [sentences[index] for index in pair], [name])
        if (confidence := 1 - (story.plausibility or 0)) >= _WITH_VERB:
            yield Flag(pair, name, attribute, effect, needed, round(confidence, 4))


def _seen_by_model(model: CgliStory, sentences: Sequence[str]) -> Iterator[Flag]:
    for start in range(0, max(len(sentences) - _WINDOW + _STRIDE, 1), _STRIDE):
        window = sentences[start : start + _WINDOW]
        # A reason needs a thing that both of its sentences name.
        names = names_of(filter(_recurs, things_in(window)))
        story = _judged(model, window, names) if names else None
        # That a thing exists, and a later step makes or lacks it, is seldom a fault in instructions.
        if not story or not story.conflict or not story.reason or story.reason.effect == "existent":
            continue
        confidence, reason = (1 - (story.plausibility or 0)) * (story.conflict_confidence or 0), story.reason
        if confidence >= _ALONE and (story.reason_confidence or 0) >= _REASON_ALONE:
            pair = story.conflict[0] + start, story.conflict[1] + start
            yield Flag(
                pair,
                names[reason.entity],
                reason.attribute,
                reason.effect,
                reason.precondition,
                round(confidence, 4),
            )


def _recurs(thing: Thing) -> bool:
    return len({index for index, _ in thing.mentions}) > 1


def _judged(model: CgliStory, sentences: Sequence[str], names: Sequence[str]) -> Story:
    story = Story(tuple(sentences), tuple(map(Entity, names)))
    judged: Story = model([Example(None, (story,))])["prediction"][0].stories[0]
    return judged
