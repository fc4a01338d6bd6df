"""TRIP's predictions, ready to show."""

from collections.abc import Sequence

from cgli_allennlp.report.views import Cell, Notice, Overview, Panel, Section, Segment, Step
from cgli_allennlp.trip.attributes import Attributes, unknown_state
from cgli_allennlp.trip.scoring import Tier, official_scores, pair_up, tier
from cgli_allennlp.trip.types import Entity, Example, Story
from cgli_allennlp.trip.wording import explanation, value_name

_VERDICTS = {
    Tier.WRONG: "The wrong story was chosen.",
    Tier.ACCURACY: "The story is right, but the conflict is wrong.",
    Tier.CONSISTENCY: "The story and the conflict are right, but the states do not verify them.",
    Tier.VERIFIABILITY: "The story, the conflict and its states are right.",
}


def story_sections(examples: Sequence[Example], gold: Sequence[Example] | None) -> list[Section]:
    """Returns a section for each of the `examples`, with its mistakes marked if there is `gold`."""
    pairs: Sequence[tuple[Example, Example | None]]
    pairs = [(example, None) for example in examples] if gold is None else pair_up(examples, gold)
    sections = []
    for example, answer in pairs:
        title = "Stories" if example.id is None else f"Example {example.id}"
        panels = tuple(_panel(example, answer, index) for index in range(len(example.stories)))
        reached = tier(example, answer) if answer else None
        verdict = ("", None) if reached is None else (_VERDICTS[reached], reached / max(Tier))
        sections.append(Section(title, panels, *verdict))
    return sections


def overview(examples: Sequence[Example], gold: Sequence[Example]) -> Overview:
    """Returns the scores of all the `examples` against the `gold`, with the report's legend."""
    legend = (
        "Examples are in order of the tier that they reach: the story, then its conflict, then its states. "
        'A cell marked "gold" has other states than the gold has.'
    )
    return Overview(official_scores(pair_up(examples, gold)), legend)


def _panel(example: Example, gold: Example | None, index: int) -> Panel:
    story, answer = example.stories[index], gold and gold.stories[index]
    sentences = story.sentences or (answer and answer.sentences) or ("",) * _length(story)
    answers = answer.entities if answer and answer.has_states else story.entities
    steps = tuple(
        Step(
            (Segment(sentence),),
            tuple(
                _cell(*both, row, example.attributes) for both in zip(story.entities, answers, strict=True)
            ),
        )
        for row, sentence in enumerate(sentences)
    )
    is_implausible = example.plausible_story == 1 - index or (
        len(example.stories) == 1 and (story.plausibility or 0) < 0.5
    )
    conflict, notices = example.conflict or story.conflict, []
    if is_implausible and conflict:
        reason = story.reason
        message = (
            explanation(story.entities[reason.entity].name, conflict, reason)
            if reason
            else "these two steps clash"
        )
        notices.append(Notice(message, conflict, story.conflict_confidence))
    if gold and gold.plausible_story == 1 - index and tier(example, gold) < Tier.CONSISTENCY:
        notices.append(Notice("the gold has its conflict here", gold.conflict or (), kind="wrong"))
    sureness = "" if story.plausibility is None else f" (plausibility {story.plausibility:.0%})"
    heading = f"Story {index + 1}: {'implausible' if is_implausible else 'plausible'}{sureness}"
    return Panel(steps, story.passage.entities, notices=tuple(notices), heading=heading)


def _length(story: Story) -> int:
    return max((len(entity.effects) for entity in story.entities), default=0)


def _cell(entity: Entity, gold: Entity, row: int, attributes: Attributes) -> Cell:
    text, answer = _states(entity, row, attributes), _states(gold, row, attributes)
    return Cell(text, "state" if text else "", correction="" if text == answer else answer or "nothing")


def _states(entity: Entity, row: int, attributes: Attributes) -> str:
    """Defaults, such as that a thing exists, go without saying."""
    sides = (
        states[row] if row < len(states) else unknown_state(attributes)
        for states in (entity.preconditions, entity.effects)
    )
    phrases = []
    for attribute, *values in zip(attributes, *sides, strict=True):
        if set(values) - {0, attribute.default}:
            names = (
                value_name(attribute.name, ("?", *attribute.values)[value]) for value in dict.fromkeys(values)
            )
            phrases.append(" \u2192 ".join(names))
    return ", ".join(phrases)
