"""Gives each kind of document its stages, and passes a batch of documents through them."""

from collections.abc import Collection, Iterable, Mapping

import torch

from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.settings import Resolver, Settings, Tracker
from cgli_allennlp.analysis.stages.base import Stage
from cgli_allennlp.analysis.stages.entities import ChooseEntities
from cgli_allennlp.analysis.stages.flow import ReadFlow, TakeFlowGaps
from cgli_allennlp.analysis.stages.flow_conflicts import SearchFlow
from cgli_allennlp.analysis.stages.grid import ReadGridOffFlow, TrackEntities, TrackStory
from cgli_allennlp.analysis.stages.kind import ChooseKind
from cgli_allennlp.analysis.stages.references import FindReferences
from cgli_allennlp.analysis.stages.story_conflicts import JudgeOtherAttributes, JudgeStory
from cgli_allennlp.analysis.stages.supplies import MatchSupplies
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.batches import outputs_or_failures
from cgli_allennlp.text.passage import SentenceError

_TRACKERS = {Tracker.FLOW: ReadGridOffFlow, Tracker.PROPARA: TrackEntities}
_RESOLVERS = {Resolver.FLOW: TakeFlowGaps, Resolver.IMPLICIT: FindReferences}


def stages_by_kind(settings: Settings) -> dict[DocumentKind, tuple[type[Stage], ...]]:
    return {
        DocumentKind.INSTRUCTIONS: (
            ReadFlow,
            MatchSupplies,
            _RESOLVERS[settings.resolver],
            ChooseEntities,
            SearchFlow,
            JudgeOtherAttributes,
            _TRACKERS[settings.tracker],
        ),
        DocumentKind.STORY: (FindReferences, ChooseEntities, JudgeStory, TrackStory),
        DocumentKind.PROCESS: (FindReferences, ChooseEntities, TrackEntities),
    }


class Pipeline:
    """Runs, for each kind of document, the stages that assign its `wanted` answers or what those need."""

    def __init__(
        self, models: Models, settings: Settings, wanted: Mapping[DocumentKind, Collection[Answer]]
    ) -> None:
        self._choose_kind = ChooseKind(models, settings)
        self._stages = {
            kind: [stage(models, settings) for stage in _needed(stages, wanted[kind])]
            for kind, stages in stages_by_kind(settings).items()
        }

    @torch.no_grad()
    def __call__(self, documents: Iterable[Document | Failure]) -> list[Analysis | Failure]:
        """A document that fails meets no later stage."""
        results = [one if isinstance(one, Failure) else Analysis(one) for one in documents]
        _run(self._choose_kind, results, None)
        for kind, stages in self._stages.items():
            for stage in stages:
                _run(stage, results, kind)
        return results


def _needed(stages: tuple[type[Stage], ...], wanted: Collection[Answer]) -> list[type[Stage]]:
    answers, kept = set(wanted), []
    for stage in reversed(stages):
        if stage.assigns in answers:
            answers.update(stage.needs)
            kept.append(stage)
    return kept[::-1]


def _run(stage: Stage, results: list[Analysis | Failure], kind: DocumentKind | None) -> None:
    def filled_in(analyses: list[Analysis]) -> list[Analysis]:
        stage(analyses)
        return analyses

    taken = {at: one for at, one in enumerate(results) if isinstance(one, Analysis) and one.kind == kind}
    if taken:
        for at, output in zip(
            taken, outputs_or_failures(list(taken.values()), filled_in, _failure), strict=True
        ):
            results[at] = output


def _failure(analysis: Analysis, error: InputError) -> Failure:
    """Names a faulty sentence as its writer knows it: by its line and its step's number."""
    document = analysis.document
    if not isinstance(error, SentenceError):
        return document.failure(error)
    number = analysis.numbering.number(error.index)
    subject = f"step {number}" if number else "a sentence"
    line = f"line {document.line or analysis.sources[error.index].line}"
    place = f"{document.file}, {line}" if document.file else line
    return Failure(document.id, f"{place}: {subject} {error.complaint}")
