"""TRIP's official metrics, and how well one story is judged without the other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from statistics import mean

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.records import paired_by_id
from cgli_allennlp.trip.attributes import ATTRIBUTES, State, unknown_state
from cgli_allennlp.trip.restating import restated
from cgli_allennlp.trip.types import Entity, Example, Story

# A prediction and its gold, with their stories, entities and attributes in the same order.
Pair = tuple[Example, Example]

SIDES = ("effect", "precondition")

_FALSE_ALARMS = 0.1


class Tier(IntEnum):
    """Says how far an answer is right. Each tier needs those before it."""

    WRONG = 0
    ACCURACY = 1
    CONSISTENCY = 2
    VERIFIABILITY = 3


def pair_up(predictions: Sequence[Example], gold: Sequence[Example]) -> list[Pair]:
    """Gives each answer its prediction. The gold's attributes are scored, whichever the model had."""
    return [(aligned(*pair), pair[1]) for pair in paired_by_id(predictions, gold, "example")]


def aligned(predicted: Example, gold: Example) -> Example:
    """Returns the `predicted` example with the `gold`'s order of entities, and with its attributes."""
    check_gold(gold)
    if gold.is_labelled_pair and not predicted.is_labelled_pair:
        raise InputError(f"{gold.label} of the predictions names no plausible story of two. Use pairs.")
    with located(gold.label):
        if len(predicted.stories) != len(gold.stories):
            raise InputError(
                "the gold has one story, and the prediction two. Name the file that was predicted."
            )
        stories = tuple(map(_in_gold_order, predicted.stories, gold.stories))
        return restated(replace(predicted, stories=stories), gold.attributes)


def check_gold(gold: Example) -> None:
    """Refuses an example that is neither a labelled pair nor one story with its states."""
    is_alone = len(gold.stories) == 1 and all(entity.effects for entity in gold.stories[0].entities)
    if not gold.is_labelled_pair and not is_alone:
        raise InputError(
            f"{gold.label} of the gold names no plausible story of two. "
            "Use pairs, or single stories with their states."
        )


def official_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    """Returns TRIP's official scores. Plausible stories that stand alone have only the two F1s."""
    tiers = [tier(predicted, gold) for predicted, gold in pairs if gold.is_labelled_pair]
    scores = {one.name.lower(): mean(each >= one for each in tiers) for one in list(Tier)[1:] if tiers}
    attributes = pairs[0][1].attributes if pairs else ATTRIBUTES
    for side in SIDES:
        counts = Counter(state_pairs(pairs, side))
        scores[f"{side}_f1"] = mean(_macro_f1(counts, index) for index in range(len(attributes)))
    return {name: round(float(value), 4) for name, value in scores.items()}


def single_story_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    """Scores each distinct story by its own plausibility. An alarm says that a story is implausible."""
    distinct: dict[object, tuple[float, bool]] = {}
    for predicted, gold in pairs:
        for index, (story, answer) in enumerate(zip(predicted.stories, gold.stories, strict=True)):
            if story.plausibility is None:
                raise InputError(
                    f'a story of {gold.label} has no "plausibility". Use the predictor\'s output.'
                )
            distinct.setdefault(answer.sentences, (story.plausibility, index == gold.plausible_story))
    good = sorted(value for value, is_plausible in distinct.values() if is_plausible)
    bad = [value for value, is_plausible in distinct.values() if not is_plausible]
    if not good or not bad:
        raise InputError("the two stories of each pair are the same. Give pairs that differ.")
    threshold = good[int(_FALSE_ALARMS * len(good))]
    scores = {
        "auroc": mean(sum((one < other) + (one == other) / 2 for other in good) / len(good) for one in bad),
        "recall_at_10_false_alarms": mean(value < threshold for value in bad),
        "brier": (mean((1 - value) ** 2 for value in good) + mean(value**2 for value in bad)) / 2,
    }
    return {name: round(float(value), 4) for name, value in scores.items()}


def tier(predicted: Example, gold: Example) -> Tier:
    """Returns the highest tier that the `predicted` example reaches."""
    if gold.plausible_story is None or predicted.plausible_story != gold.plausible_story:
        return Tier.WRONG
    if gold.conflict is None or predicted.conflict != gold.conflict:
        return Tier.ACCURACY
    (first, second), story = gold.conflict, 1 - gold.plausible_story
    claims = [
        value == answer
        for one, other in zip(predicted.stories[story].entities, gold.stories[story].entities, strict=True)
        for states, answers, row in (
            (one.effects, other.effects, first),
            (one.preconditions, other.preconditions, second),
        )
        for value, answer, attribute in zip(
            _row(states, row, gold), _row(answers, row, gold), gold.attributes, strict=True
        )
        if value not in (0, attribute.default)
    ]
    return Tier.VERIFIABILITY if claims and all(claims) else Tier.CONSISTENCY


def _row(states: Sequence[State], sentence: int, gold: Example) -> State:
    return states[sentence] if sentence < len(states) else unknown_state(gold.attributes)


def state_pairs(pairs: Sequence[Pair], side: str) -> Iterator[tuple[State, State]]:
    """Yields each predicted state with the gold's, on one of the `SIDES` of every sentence."""
    for predicted, gold in pairs:
        for story, answer in zip(predicted.stories, gold.stories, strict=True):
            for one, other in zip(story.entities, answer.entities, strict=True):
                for row, state in enumerate(getattr(other, f"{side}s")):
                    yield _row(getattr(one, f"{side}s"), row, gold), state


def _macro_f1(counts: Counter[tuple[State, State]], attribute: int) -> float:
    right: Counter[int] = Counter()
    occurrences: Counter[int] = Counter()
    for (predicted, gold), count in counts.items():
        occurrences[predicted[attribute]] += count
        occurrences[gold[attribute]] += count
        right[gold[attribute]] += count * (predicted[attribute] == gold[attribute])
    return mean(2 * right[value] / total for value, total in occurrences.items()) if occurrences else 0.0


def _in_gold_order(predicted: Story, gold: Story) -> Story:
    if predicted.sentences and predicted.sentences != gold.sentences:
        raise InputError(
            "the predicted story's text differs from the gold's. Name the file that was predicted."
        )
    names = [entity.name for entity in predicted.entities]
    unused: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        unused[name].append(index)
    order = []
    for entity in gold.entities:
        if not unused[entity.name]:
            raise InputError(f'"{entity.name}" has no prediction. Predict for the gold\'s own entities.')
        order.append(unused[entity.name].pop(0))
    if len(order) < len(names):
        extra = next(name for name, left in unused.items() if left)
        raise InputError(f'"{extra}" is not in the gold. Predict for the gold\'s own entities.')
    entities: tuple[Entity, ...] = tuple(predicted.entities[index] for index in order)
    reason = predicted.reason and replace(predicted.reason, entity=order.index(predicted.reason.entity))
    return replace(predicted, entities=entities, reason=reason)
