"""Has the TRIP model read a few sentences of a document."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.text.passage import SentenceError
from cgli_allennlp.trip.predictor import TripPredictor
from cgli_allennlp.trip.types import Entity, Story, StorySentenceError


class Excerpt(NamedTuple):
    analysis: Analysis
    # The index of each sentence among the document's.
    indices: Sequence[int]
    sentences: Iterable[str]
    names: Iterable[str]


def judged(models: Models, excerpts: Sequence[Excerpt]) -> list[Story]:
    """Judges them all in one batch. With none, no model is loaded."""
    stories = [Story(tuple(one.sentences), tuple(map(Entity, one.names))) for one in excerpts]
    try:
        return list(models.typed("trip", TripPredictor).judge_all(stories)) if stories else []
    except StorySentenceError as error:
        analysis, indices, *_ = excerpts[error.story]
        raise SentenceError(indices[error.index], len(analysis.sentences), error.complaint) from None
