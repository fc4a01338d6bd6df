"""Lists the stages, and passes a batch of documents through them."""

from collections.abc import Iterable

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.sections import writers_numbering
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.analysis.stages.conflicts import FindConflicts
from cgli_allennlp.analysis.stages.entities import ChooseEntities
from cgli_allennlp.analysis.stages.flow import ReadFlow
from cgli_allennlp.analysis.stages.grid import ReadGridOffFlow, TrackEntities
from cgli_allennlp.analysis.stages.kind import ChooseKind
from cgli_allennlp.analysis.stages.limits import CheckLimits
from cgli_allennlp.analysis.stages.references import FindReferences
from cgli_allennlp.documents.document import Failure
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.plugin.batches import outputs_or_failures
from cgli_allennlp.text.entity_finder import EntityFinder
from cgli_allennlp.text.passage import SentenceError


def build_stages(models: Models, settings: Settings, finder: EntityFinder | None) -> dict[str, Stage]:
    """Returns the stages by name, in the order in which they run."""
    stages = [
        CheckLimits(models, settings),
        ChooseKind(models, settings),
        ReadFlow(models, settings),
        FindReferences(models, settings),
        ChooseEntities(models, settings, finder),
        FindConflicts(models, settings),
        TrackEntities(models, settings),
        ReadGridOffFlow(models, settings),
    ]
    return {stage.name: stage for stage in stages}


def run_stages(stages: Iterable[Stage], batch: Iterable[Draft | Failure]) -> list[Draft | Failure]:
    """Gives each stage all the drafts that it takes at once. One that fails meets no later stage."""
    results = list(batch)
    for stage in stages:
        taken = {
            index: one for index, one in enumerate(results) if isinstance(one, Draft) and stage.takes(one)
        }
        if taken:
            outputs = outputs_or_failures(list(taken.values()), stage, _failure)
            for index, output in zip(taken, outputs, strict=True):
                results[index] = output
    return results


def _failure(draft: Draft, error: InputError) -> Failure:
    """Names a faulty sentence as its writer knows it: by its line and its step's number."""
    document = draft.document
    if not isinstance(error, SentenceError):
        return document.failure(error)
    number = writers_numbering(draft.sources).number(error.index)
    subject = f"step {number}" if number else "a sentence"
    line = f"line {document.line or draft.sources[error.index].line}"
    place = f"{document.file}, {line}" if document.file else line
    return Failure(document.id, f"{place}: {subject} {error.complaint}")
