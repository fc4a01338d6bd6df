"""Sentence-level scores: whether (Cat-1), when (Cat-2) and where (Cat-3) each thing happens."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from nltk.stem.snowball import EnglishStemmer

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import id_key
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring.crowd_answers import CrowdAnswers, Event, read_crowd_answers
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Action, Change, Entity, Paragraph
from cgli_allennlp.text.passage import aliases

_EVENTS = (Action.CREATE, Action.MOVE, Action.DESTROY)
_MICRO_WEIGHTS = (750, 601, 823)
_STEMMER = EnglishStemmer()


def score_sentences(predictions: Sequence[Paragraph], folder: Path | str) -> dict[str, float]:
    predicted, tally = by_id(predictions, "predictions"), _Tally()
    for identifier, answers in read_crowd_answers(Path(folder)).items():
        if identifier not in predicted:
            raise InputError(
                f'paragraph "{identifier}" is not in the predictions. The sentence-level gold covers '
                "the test split alone, so predict on that or leave out --sentence-level."
            )
        tally.add(predicted[identifier], answers)
    categories = tally.categories()
    micro = sum(weight * score for weight, score in zip(_MICRO_WEIGHTS, categories, strict=True))
    scores = (*categories, sum(categories) / 3, micro / sum(_MICRO_WEIGHTS))
    names = ("cat1", "cat2", "cat3", "macro", "micro")
    return {name: round(score, 4) for name, score in zip(names, scores, strict=True)}


def with_gold_names(paragraphs: Sequence[Paragraph], folder: Path) -> list[Paragraph]:
    """Returns the `paragraphs` with the participants of the gold in `folder`, under its lemmatised names.

    The official scorer looks up each of those. One that has no prediction never exists.
    """
    gold, renamed = read_crowd_answers(folder), []
    for paragraph in paragraphs:
        if not (answers := gold.get(id_key(paragraph.id))):
            raise InputError(f"{paragraph.label} is not in the sentence-level gold. Predict the test split.")
        rows = _rows_by_gold_name(paragraph, answers.participants)
        steps = max((len(entity.changes) for entity in paragraph.entities), default=0)
        absent = (Change(Action.NONE, ABSENT, ABSENT),) * steps
        entities = tuple(Entity(name, rows.get(name, absent)) for name in answers.participants)
        renamed.append(replace(paragraph, entities=entities))
    return renamed


class _Tally:
    def __init__(self) -> None:
        self._outcomes: dict[tuple[str, Action], list[bool]] = defaultdict(list)
        self._move_steps: Counter[str] = Counter()

    def add(self, paragraph: Paragraph, answers: CrowdAnswers) -> None:
        rows = _rows_by_gold_name(paragraph, answers.participants)
        names = {event.participant for block in answers.blocks for event in block}
        for block in answers.blocks:
            for name in names:
                self._add_participant(rows.get(name, ()), [one for one in block if one.participant == name])

    def categories(self) -> tuple[float, float, float]:
        def accuracy(question: str, action: Action) -> float:
            outcomes = self._outcomes[question, action]
            return sum(outcomes) / max(len(outcomes), 1)

        moves = self._move_steps
        move_f1 = 2 * moves["both"] / max(moves["gold"] + moves["predicted"], 1)
        where = (("to", Action.CREATE), ("from", Action.DESTROY), ("from", Action.MOVE), ("to", Action.MOVE))
        return (
            sum(accuracy("whether", action) for action in _EVENTS) / 3,
            (accuracy("when", Action.CREATE) + accuracy("when", Action.DESTROY) + move_f1) / 3,
            sum(accuracy(*question) for question in where) / 4,
        )

    def _add_participant(self, changes: Sequence[Change], events: list[Event]) -> None:
        predicted = _event_steps(changes)
        for action in _EVENTS:
            happens = any(event.action == action for event in events)
            self._outcomes["whether", action].append(happens == bool(predicted[action]))
        if moves := {event.step for event in events if event.action == Action.MOVE}:
            found = predicted[Action.MOVE]
            self._move_steps.update(gold=len(moves), predicted=len(found), both=len(moves & found))
        for event in events:
            self._outcomes["when", event.action].append(event.step in predicted[event.action])
            row = changes[event.step] if event.step < len(changes) else Change(Action.NONE, ABSENT, ABSENT)
            for question, place, gold in (
                ("from", row.before, event.origin),
                ("to", row.after, event.destination),
            ):
                if gold != UNKNOWN:
                    self._outcomes[question, event.action].append(location_matches(place, gold))


def location_matches(predicted: str, gold: str) -> bool:
    words, gold_words = _stems(predicted), _stems(gold)
    if predicted in (ABSENT, UNKNOWN) or not words:
        return False
    return any(gold_words[first : first + len(words)] == words for first in range(len(gold_words)))


def _event_steps(changes: Sequence[Change]) -> dict[Action, set[int]]:
    exists_after = [step for step, change in enumerate(changes) if change.after != ABSENT]
    exists_before = [step for step, change in enumerate(changes) if change.before != ABSENT]
    moves = {step for step, row in enumerate(changes) if Action.between(row.before, row.after) == Action.MOVE}
    return {
        Action.CREATE: set(exists_after[:1]) if changes and changes[0].before == ABSENT else set(),
        Action.DESTROY: set(exists_before[-1:]) if changes and changes[-1].after == ABSENT else set(),
        Action.MOVE: moves,
    }


def _rows_by_gold_name(paragraph: Paragraph, names: list[str]) -> dict[str, tuple[Change, ...]]:
    by_stems = {_name_stems(name): name for name in names}
    return {
        by_stems[stems]: entity.changes
        for entity in paragraph.entities
        for stems in map(_name_stems, aliases(entity.name))
        if stems in by_stems
    }


def _name_stems(name: str) -> tuple[str, ...]:
    return _stems(name.lower().replace(",", " , ").replace("'s", " 's"))


@lru_cache(maxsize=10_000)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(_STEMMER.stem(word) for word in text.lower().replace('"', "").split())
