"""Scores any system's grids, paragraph by paragraph."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.grader import Grader, Pair, Rules, Statistic, Tally, ratio
from cgli_allennlp.io.records import Identifier, id_key
from cgli_allennlp.propara.formats import read_contents, read_paragraphs
from cgli_allennlp.propara.formats.checks import by_id
from cgli_allennlp.propara.scoring import sentence
from cgli_allennlp.propara.scoring.crowd_answers import is_crowd_folder, read_crowd_answers
from cgli_allennlp.propara.scoring.document import QUESTIONS, combine, paragraph_scores
from cgli_allennlp.propara.scoring.names import check_participants, with_aliases_joined
from cgli_allennlp.propara.scoring.pairing import check_pair, with_gold_spelling
from cgli_allennlp.propara.types import Paragraph

logger = logging.getLogger(__name__)


class Grid(NamedTuple):
    """Holds one paragraph's answer."""

    id: Identifier
    # For the sentence level, which matches names by its own rules.
    as_given: Paragraph
    # For the document level, with the gold's names.
    as_gold: Paragraph
    is_sentence_level: bool


class ProParaGrader(Grader):
    """Gives the document-level scores, and with the crowd's answers in `sentence_level` also Cat-1, 2 and 3.

    If the gold is that folder itself, it gives those alone.
    """

    kind = "paragraph"

    def __init__(self, rules: Rules, sentence_level: Path | None = None) -> None:
        super().__init__(rules)
        self._crowd = read_crowd_answers(sentence_level) if sentence_level else {}
        self._has_document_level = True

    def read_gold(self, path: Path) -> list[Paragraph]:
        if is_crowd_folder(path):
            self._crowd, self._has_document_level = read_crowd_answers(path), False
            return [Paragraph(identifier, (), ()) for identifier in self._crowd]
        # A paragraph with no entities has no rows in a leaderboard file, so it is never scored.
        paragraphs = [paragraph for paragraph in read_paragraphs(path) if paragraph.entities]
        with located(path):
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

    def scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        documents = [_document_scores(pair) for pair in pairs if self._has_document_level]
        tallies = list(filter(None, map(self._sentence_tally, pairs)))
        return (combine(documents) if documents else {}) | (sentence.combine(tallies) if tallies else {})

    def item_scores(self, pair: Pair) -> dict[str, float]:
        scores = combine([_document_scores(pair)]) if self._has_document_level else {}
        return scores | sentence.paragraph_categories(self._sentence_tally(pair))

    def tallies(self, pairs: Sequence[Pair]) -> list[Tally]:
        documents = (_document_tally(pair) if self._has_document_level else {} for pair in pairs)
        return [{**one, **self._sentence_tally(pair)} for one, pair in zip(documents, pairs, strict=True)]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        statistics = sentence.statistics(tallies)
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
        entities = tuple(entity for part in parts for entity in part.entities)
        whole += [replace(parts[0], entities=entities)] if len(set(names)) == len(names) else parts
    return whole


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
