"""More training pairs, made from the labelled ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from random import Random

from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes, unknown_state
from cgli_allennlp.trip.types import Entity, Example, Story

# Changes that no later sentence undoes in passing: an effect, and the precondition that it rules out.
_LASTING = {
    "exist": ("nonexistent", "existent"),
    "functional": ("broken", "functional"),
    "pieces": ("in_pieces", "whole"),
}
_MOST_INSERTED = 4


def reordered(pairs: Sequence[Example], random: Random) -> Iterator[Example]:
    """Moves a sentence that uses a thing to just after the one that uses it up, breaks it or cuts it."""
    attributes = _attributes(pairs)
    lasting = lasting_changes(attributes)
    for number, story in enumerate(_plausible_stories(pairs)):
        moves = [
            (use, change)
            for use, change in combinations(range(len(story.sentences)), 2)
            if any(
                (entity.effects[change][index], entity.preconditions[change][index]) == (effect, needed)
                and entity.preconditions[use][index] == needed
                for entity in story.entities
                for index, effect, needed in lasting
            )
        ]
        if moves:
            use, change = random.choice(moves)
            rows = [(story, row) for row in range(len(story.sentences))]
            rows.insert(change, rows.pop(use))
            stories = story, _assembled(rows, attributes)
            yield Example(f"reordered {number}", stories, 0, (change - 1, change), attributes=attributes)


def recombined(pairs: Sequence[Example], random: Random) -> Iterator[Example]:
    """Puts a few sentences about other things into both stories, which moves the conflict or widens it."""
    donors = _plausible_stories(pairs)
    for story in donors:
        # Only the actor, who opens nearly every story, may be shared.
        actor = {story.sentences[0].split()[0]}
        family = [pair for pair in pairs if story in pair.stories and pair.conflict]
        names = {name for pair in family for one in pair.stories for name in one.passage.entities}
        fitting = [donor for donor in donors if names & set(donor.passage.entities) == actor]
        if not fitting:
            continue
        donor, place = random.choice(fitting), random.randint(0, len(story.sentences))
        inserted = [
            (donor, row) for row in range(min(random.randint(1, _MOST_INSERTED), len(donor.sentences)))
        ]
        for pair in family:
            stories = []
            for one in pair.stories:
                rows = [(one, row) for row in range(len(one.sentences))]
                stories.append(_assembled(rows[:place] + inserted + rows[place:], pair.attributes))
            first, second = (row + len(inserted) * (row >= place) for row in pair.conflict or ())
            yield replace(pair, id=f"recombined {pair.id}", stories=tuple(stories), conflict=(first, second))


METHODS: dict[str, Callable[[Sequence[Example], Random], Iterator[Example]]] = {
    "reorder": reordered,
    "recombine": recombined,
}


def lasting_changes(attributes: Attributes) -> list[tuple[int, int, int]]:
    """Returns the index, effect and precondition of each change that `reordered` can use in `attributes`."""
    return [
        (index, one.values.index(effect) + 1, one.values.index(needed) + 1)
        for index, one in enumerate(attributes)
        if one.name in _LASTING and one in ATTRIBUTES
        for effect, needed in [_LASTING[one.name]]
    ]


def _attributes(pairs: Sequence[Example]) -> Attributes:
    return pairs[0].attributes if pairs else ATTRIBUTES


def _plausible_stories(pairs: Sequence[Example]) -> list[Story]:
    stories = (pair.stories[pair.plausible_story] for pair in pairs if pair.plausible_story is not None)
    return [story for story in dict.fromkeys(stories) if story.has_states]


def _assembled(rows: list[tuple[Story, int]], attributes: Attributes) -> Story:
    """A story of other stories' sentences, each with the states that it had there."""
    unknown = unknown_state(attributes)
    by_name = [
        ({entity.name: entity for entity in story.entities if entity.effects}, row) for story, row in rows
    ]
    entities = (
        Entity(
            name,
            tuple(known[name].preconditions[row] if name in known else unknown for known, row in by_name),
            tuple(known[name].effects[row] if name in known else unknown for known, row in by_name),
        )
        for name in dict.fromkeys(name for known, _ in by_name for name in known)
    )
    kept = tuple(entity for entity in entities if any(map(any, entity.preconditions + entity.effects)))
    return Story(tuple(story.sentences[row] for story, row in rows), kept)
