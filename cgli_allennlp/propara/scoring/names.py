"""Matches participants by their stems, since the sentence-level gold names each alias by its lemmas."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from nltk.stem.snowball import EnglishStemmer

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.records import id_key
from cgli_allennlp.propara.scoring.crowd_answers import CrowdAnswers, read_crowd_answers
from cgli_allennlp.propara.types import ABSENT, Action, Change, Entity, Paragraph
from cgli_allennlp.text.passage import aliases

logger = logging.getLogger(__name__)

_STEMMER = EnglishStemmer()


def rows_by_gold_name(paragraph: Paragraph, names: list[str]) -> dict[str, tuple[Change, ...]]:
    """Returns the changes that the `paragraph` has for each of the sentence-level gold's `names`."""
    by_stems = {_name_stems(name): name for name in names}
    return {
        by_stems[key]: entity.changes
        for entity in paragraph.entities
        for key in _alias_stems(entity.name)
        if key in by_stems
    }


def check_participants(paragraph: Paragraph, answers: CrowdAnswers) -> None:
    """Refuses a `paragraph` that lacks a participant of the `answers`, as the official scorer does."""
    given = {key for entity in paragraph.entities for key in _alias_stems(entity.name)}
    if lacking := ", ".join(f'"{name}"' for name in answers.asked_about if _name_stems(name) not in given):
        raise InputError(
            f"{paragraph.label} has no rows for {lacking}. Predict every participant of the gold."
        )


def with_gold_names(paragraphs: Sequence[Paragraph], folder: Path) -> list[Paragraph]:
    """Returns the `paragraphs` with the participants of the gold in `folder`, under its lemmatised names.

    The official scorer looks up each of those. One that has no prediction never exists.
    """
    gold, renamed = read_crowd_answers(folder), []
    unmatched = []
    for paragraph in paragraphs:
        if not (answers := gold.get(id_key(paragraph.id))):
            raise InputError(f"{paragraph.label} is not in the sentence-level gold. Predict the test split.")
        rows = rows_by_gold_name(paragraph, answers.participants)
        steps = max((len(entity.changes) for entity in paragraph.entities), default=0)
        absent = (Change(Action.NONE, ABSENT, ABSENT),) * steps
        entities = tuple(Entity(name, rows.get(name, absent)) for name in answers.participants)
        unmatched += [f'"{name}" in {paragraph.id}' for name in answers.participants if name not in rows]
        renamed.append(replace(paragraph, entities=entities))
    if unmatched:
        logger.warning(
            "No prediction matches %s of the gold, so each is written as absent.", ", ".join(unmatched)
        )
    return renamed


def with_aliases_joined(paragraph: Paragraph, gold: Paragraph) -> Paragraph:
    """Returns the `paragraph` under the names of its document-level `gold`, where it names aliases apart.

    Of several aliases' rows, the first alias's count.
    """
    if sorted(paragraph.passage.entities) == sorted(gold.passage.entities):
        return paragraph
    given = {key: entity for entity in paragraph.entities for key in _alias_stems(entity.name)}
    known = {key for entity in gold.entities for key in _alias_stems(entity.name)}
    matched = [
        replace(found[0], name=entity.name)
        for entity in gold.entities
        if (found := [given[key] for key in _alias_stems(entity.name) if key in given])
    ]
    others = [entity for entity in paragraph.entities if known.isdisjoint(_alias_stems(entity.name))]
    return replace(paragraph, entities=(*matched, *others))


@lru_cache(maxsize=10_000)
def stems(text: str) -> tuple[str, ...]:
    """Returns the Snowball stem of each word of `text`."""
    return tuple(_STEMMER.stem(word) for word in text.lower().replace('"', "").split())


def _alias_stems(name: str) -> list[tuple[str, ...]]:
    return list(map(_name_stems, aliases(name)))


def _name_stems(name: str) -> tuple[str, ...]:
    return stems(name.lower().replace(",", " , ").replace("'s", " 's"))
