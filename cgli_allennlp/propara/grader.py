"""Scores any system's grids, paragraph by paragraph."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.records import Identifier, id_key
from cgli_allennlp.plugin.grader import Grader, Pair, Rules, Statistic, Tally, ratio
from cgli_allennlp.propara.formats import read_contents, read_paragraphs
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring import sentence
from cgli_allennlp.propara.scoring.crowd_answers import is_crowd_folder, read_crowd_answers
from cgli_allennlp.propara.scoring.document import (
    QUESTIONS,
    answer_counts,
    combine,
    normalize_location,
    paragraph_scores,
)
from cgli_allennlp.propara.scoring.names import check_participants, with_aliases_joined
from cgli_allennlp.propara.scoring.pairing import check_pair, with_gold_spelling
from cgli_allennlp.propara.types import UNKNOWN, Change, Entity, Paragraph

logger = logging.getLogger(__name__)

_STEP_SCORES = ("action_accuracy", "location_accuracy")


class Grid(NamedTuple):
    """Holds one paragraph's answer."""

    id: Identifier
    # For the sentence level, which matches names by its own rules.
    as_given: Paragraph
    # For the document level, with the gold's names.
    as_gold: Paragraph
    is_sentence_level: bool = False

    @classmethod
    def of(cls, paragraph: Paragraph) -> "Grid":
        """Returns the answer of a system that keeps the gold's names."""
        return cls(paragraph.id, paragraph, paragraph)


class ProParaGrader(Grader):
    """Gives the document-level scores, and with the crowd's answers in `sentence_level` also Cat-1, 2 and 3.

    If the gold is that folder itself, it gives those alone.
    """

    kind = "paragraph"
    headline = ("precision", "recall", "f1", *_STEP_SCORES, "cat1", "cat2", "cat3", "macro", "micro")
    main = "f1"
    baseline = "predicts no change, and knows no place"

    def __init__(self, rules: Rules | None = None, sentence_level: Path | None = None) -> None:
        super().__init__(rules)
        self._crowd = read_crowd_answers(sentence_level) if sentence_level else {}
        self._has_document_level = True

    def read_gold(self, path: Path) -> list[Paragraph]:
        if is_crowd_folder(path):
            self._crowd, self._has_document_level = read_crowd_answers(path), False
            return [Paragraph(identifier, (), ()) for identifier in self._crowd]
        return read_paragraphs(path)

    def checked_gold(self, items: list[Paragraph]) -> list[Paragraph]:
        if not self._has_document_level:
            return items
        # A paragraph with no entities has no rows in a leaderboard file, so it is never scored.
        paragraphs = [paragraph for paragraph in items if paragraph.entities]
        if not (gold := by_id(paragraphs, "gold")):
            raise InputError("the gold has no entities to score. Use a labelled file.")
        lacking = [key for key in self._crowd if key not in gold]
        if lacking and (not self.rules.subset or len(lacking) == len(self._crowd)):
            raise InputError(
                f'paragraph "{lacking[0]}" is not here. The sentence-level gold covers '
                "the test split alone, so predict on that or leave out --sentence-level."
            )
        return paragraphs

    def read_answers(self, path: Path, gold: Mapping[str, Paragraph], faults: Faults) -> list[Grid]:
        paragraphs, is_sentence_level = read_contents(path, faults)
        given = _joined([paragraph for paragraph in paragraphs if paragraph.entities])
        pairs = [(paragraph, gold.get(id_key(paragraph.id), paragraph)) for paragraph in given]
        if is_sentence_level:
            pairs = [(with_aliases_joined(*pair), pair[1]) for pair in pairs]
            self._check_names(path, pairs)
        return [
            Grid(paragraph.id, paragraph, respelled, is_sentence_level)
            for paragraph, respelled in zip(given, with_gold_spelling(pairs), strict=True)
        ]

    def aligned(self, answer: Grid, gold: Paragraph) -> Grid:
        if not answer.as_given.is_labelled:
            raise InputError(f"{gold.label} has no states. Give each entity its states.")
        if self._has_document_level:
            check_pair(answer.as_gold, gold)
        elif answer.is_sentence_level and (crowd := self._crowd.get(id_key(gold.id))):
            check_participants(answer.as_given, crowd)
        return answer

    def paired(self, predictions: Sequence[Paragraph], gold: Sequence[Paragraph]) -> list[Pair]:
        # A reader may have split paragraphs by entity, and the score needs them whole.
        parts: dict[object, list[tuple[Paragraph, Paragraph]]] = defaultdict(list)
        for predicted, answer in zip(predictions, gold, strict=True):
            if answer.entities:
                parts[answer.id, answer.sentences].append((predicted, answer))
        wholes = (map(_whole, zip(*pairs, strict=True)) for pairs in parts.values())
        return [(Grid.of(predicted), answer) for predicted, answer in wholes]

    def own_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        tallies = list(filter(None, map(self._sentence_tally, pairs)))
        return self._grid_scores(pairs) | (sentence.combine(tallies) if tallies else {})

    def trivial_answers(self, gold: Sequence[Paragraph]) -> list[Grid]:
        return [Grid.of(replace(one, entities=tuple(map(_unchanged, one.entities)))) for one in gold]

    def gold_counts(self, gold: Sequence[Paragraph]) -> dict[str, int]:
        counts = [answer_counts(paragraph.entities) for paragraph in gold]
        questions = QUESTIONS if self._has_document_level else ()
        return {question: sum(one[question] for one in counts) for question in questions}

    def item_scores(self, pair: Pair) -> dict[str, float]:
        return self._grid_scores([pair]) | sentence.paragraph_categories(self._sentence_tally(pair))

    def tallies(self, pairs: Sequence[Pair]) -> list[Tally]:
        grids = (
            {**_document_tally(one), **_step_tally(one)} if self._has_document_level else {} for one in pairs
        )
        return [{**one, **self._sentence_tally(pair)} for one, pair in zip(grids, pairs, strict=True)]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        statistics = sentence.statistics(tallies) | {
            name: ratio(tallies, name, "steps") for name in _STEP_SCORES
        }
        for prefix in ("", *(f"{question}_" for question in QUESTIONS)):
            precision, recall = (
                ratio(tallies, prefix + name, "paragraphs") for name in ("precision", "recall")
            )
            figures: dict[str, Statistic] = {
                "precision": precision,
                "recall": recall,
                "f1": partial(_f1, precision, recall),
            }
            statistics |= {prefix + name: statistic for name, statistic in figures.items()}
        return statistics

    def _grid_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        if not self._has_document_level:
            return {}
        steps = sum(map(_step_tally, pairs), Counter[str]())
        official = combine(list(map(_document_scores, pairs)))
        return official | {name: round(steps[name] / steps["steps"], 4) for name in _STEP_SCORES}

    def _check_names(self, path: Path, pairs: list[tuple[Paragraph, Paragraph]]) -> None:
        """The two official golds name some participants too differently for one file to fit both."""
        differing = sum(sorted(one.passage.entities) != sorted(gold.passage.entities) for one, gold in pairs)
        if differing and self._crowd and self._has_document_level:
            self._has_document_level = False
            logger.warning(
                "%s: in %d paragraphs the participants are not the document-level gold's, "
                "so only the sentence level is scored.",
                *(path, differing),
            )

    def _sentence_tally(self, pair: Pair) -> Tally:
        answer, gold = pair
        crowd = self._crowd.get(id_key(gold.id))
        return sentence.tally(answer and answer.as_given, crowd) if crowd else {}


def _joined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """A system that is asked about one entity at a time answers for a paragraph in several records."""
    whole = []
    for _, group in groupby(paragraphs, lambda paragraph: (paragraph.id, paragraph.sentences)):
        parts = list(group)
        names = [name for part in parts for name in set(part.passage.entities)]
        whole += [_whole(parts)] if len(set(names)) == len(names) else parts
    return whole


def _whole(parts: Sequence[Paragraph]) -> Paragraph:
    return replace(parts[0], entities=tuple(entity for part in parts for entity in part.entities))


def _unchanged(entity: Entity) -> Entity:
    return Entity.from_states(entity.name, (UNKNOWN,) * len(entity.states))


def _step_tally(pair: Pair) -> Counter[str]:
    """Counts each entity's steps, and those that have the gold's action, and the gold's state after them."""
    answer, gold = pair
    counts = Counter(steps=len(expected := _changes(gold)))
    for given, change in zip(_changes(answer.as_gold), expected, strict=True) if answer else ():
        counts["action_accuracy"] += given.action == change.action
        counts["location_accuracy"] += normalize_location(given.after) == normalize_location(change.after)
    return counts


def _changes(paragraph: Paragraph) -> list[Change]:
    by_name = sorted(paragraph.entities, key=lambda entity: entity.name)
    return [change for entity in by_name for change in entity.changes]


def _document_scores(pair: Pair) -> list[tuple[float, float]]:
    answer, gold = pair
    # An empty grid would have a precision of 1.
    return paragraph_scores(answer.as_gold.entities, gold.entities) if answer else [(0, 0)] * len(QUESTIONS)


def _document_tally(pair: Pair) -> Tally:
    tally = {"paragraphs": 1.0}
    for name, values in zip(("precision", "recall"), zip(*_document_scores(pair), strict=True), strict=True):
        tally[name] = sum(values) / len(values)
        tally |= {f"{question}_{name}": value for question, value in zip(QUESTIONS, values, strict=True)}
    return tally


def _f1(precision: Statistic, recall: Statistic, weights: np.ndarray) -> np.ndarray:
    first, second = precision(weights), recall(weights)
    return np.asarray(2 * first * second / np.maximum(first + second, 1e-12))
