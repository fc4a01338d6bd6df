"""The entry point for Python: reads documents, passes them through the stages, and runs the rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from threading import RLock
from typing import TypeVar

from more_itertools import chunked

from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.pipeline import Pipeline
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.settings import Resolver, Settings, Tracker
from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY
from cgli_allennlp.checks.running import checked
from cgli_allennlp.checks.selection import Selection
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.documents.reading import from_record, from_text, read_documents
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.json_lines import JsonObject, strings
from cgli_allennlp.modules.entity_finder import EntityFinder
from cgli_allennlp.plugin.devices import default_device
from cgli_allennlp.plugin.toolkit import load_own_plugins

Input = str | Path | JsonObject | Document | Failure
Choice = TypeVar("Choice", bound=StrEnum)


class Analyzer:
    """Analyses documents, and loads a model when one first needs it. Threads may share it, and take turns.

    # Parameters

    kind : "instructions", "process" or "story", or "auto" to tell from each document.
    tracker : "flow" or "propara", the model that fills in the grid of instructions.
    resolver : "flow" or "implicit", the model that finds the gaps in instructions.
    propara_model, trip_model, implicit_model, flow_model : Archives to use in place of the bundled ones.
    find_references : Whether to look for what is left unsaid.
    fill_references : Whether confident references are filled in before entities are tracked.
    find_conflicts : Whether to look for steps that contradict each other.
    select : The names of the only rules to run. By default, those run that are on by default.
    ignore : The names of rules not to run.
    severities : "error", "warning", "suggestion" or "off", by rule. It also turns on a rule that is off.
    pantry : The things that need no line in a list of supplies.
    synonyms : Groups of names for one thing, such as `[["aubergine", "eggplant"]]`.
    entity_finder : Chooses the entities of a document that names none.
    cuda_device : A GPU's number, or -1 for the CPU. By default it is `CGLI_DEVICE`, or any GPU that there is.
    """

    def __init__(
        self,
        *,
        kind: str = "auto",
        tracker: str = "flow",
        resolver: str = "flow",
        propara_model: Path | str | None = None,
        trip_model: Path | str | None = None,
        implicit_model: Path | str | None = None,
        flow_model: Path | str | None = None,
        find_references: bool = True,
        fill_references: bool = True,
        find_conflicts: bool = True,
        select: Sequence[str] | None = None,
        ignore: Sequence[str] = (),
        severities: Mapping[str, str] | None = None,
        pantry: Sequence[str] = DEFAULT_PANTRY,
        synonyms: Sequence[Sequence[str]] = (),
        entity_finder: EntityFinder | None = None,
        cuda_device: int | None = None,
    ) -> None:
        archives = {
            "propara": propara_model,
            "trip": trip_model,
            "implicit": implicit_model,
            "flow": flow_model,
        }
        self.models = Models(archives, default_device() if cuda_device is None else cuda_device)
        settings = Settings(
            None if kind == "auto" else _choice(DocumentKind, kind, "kind", "auto"),
            _choice(Tracker, tracker, "tracker"),
            _choice(Resolver, resolver, "resolver"),
            fill_references,
            entity_finder,
        )
        is_wanted = {Answer.REFERENCES: find_references, Answer.CONFLICTS: find_conflicts}
        wanted = {answer for answer in Answer if is_wanted.get(answer, True)}
        self._pipeline = Pipeline(self.models, settings, dict.fromkeys(DocumentKind, wanted))
        load_own_plugins()
        rules = replace(
            Selection.of(select, ignore, severities or {}),
            pantry=strings(pantry if isinstance(pantry, str) else list(pantry), "the pantry"),
        ).rules()
        self._synonyms = tuple(
            strings(one if isinstance(one, str) else list(one), "a group of synonyms") for one in synonyms
        )
        self._rules = [rule for rule in rules if wanted.issuperset(rule.needs)]
        self._lock = RLock()

    def analyze(
        self,
        text: str | JsonObject,
        *,
        entities: Sequence[str] | None = None,
        add_entities: Sequence[str] = (),
    ) -> Analysis:
        """Returns the analysis of one document. Bad input raises `InputError`, which is a `ValueError`.

        # Parameters

        text : Plain text, Markdown, or a dictionary with the keys that a line of JSON Lines input has.
        entities : The names of the things to track, in place of those that would be found.
        add_entities : The names of further things to track.
        """
        (result,) = self._analyze_batch([_document(text)], entities, add_entities)
        if isinstance(result, Failure):
            raise InputError(result.error)
        return result

    def analyze_many(
        self,
        texts: Iterable[Input],
        *,
        entities: Sequence[str] | None = None,
        add_entities: Sequence[str] = (),
        batch_size: int = 8,
    ) -> Iterator[Analysis | Failure]:
        """Yields an `Analysis` for each document in order, or a `Failure` for one that is bad input.

        # Parameters

        texts : Each is what `analyze` takes, or the `Path` of a file or a folder of documents.
        entities : The names of the things to track in every document, in place of those that would be found.
        add_entities : The names of further things to track in every document.
        batch_size : How many documents the models read at a time.
        """
        if isinstance(texts, str | dict):
            raise InputError("analyze_many takes a list of texts. For one text, call analyze.")
        if batch_size < 1:
            raise InputError(f"batch_size is {batch_size}. Give 1 or more.")
        for batch in chunked(_documents(texts), batch_size):
            yield from self._analyze_batch(batch, entities, add_entities)

    def _analyze_batch(
        self, batch: list[Document | Failure], entities: Sequence[str] | None, added: Sequence[str]
    ) -> list[Analysis | Failure]:
        documents = [
            one
            if isinstance(one, Failure)
            else _with_names(replace(one, synonyms=self._synonyms), entities, added)
            for one in batch
        ]
        with self._lock:
            return [
                one if isinstance(one, Failure) else checked(one, self._rules)
                for one in self._pipeline(documents)
            ]


def _choice(choices: type[Choice], value: str, name: str, *others: str) -> Choice:
    if value not in list(choices):
        raise InputError(f'{name} is "{value}". Choose from: {", ".join((*others, *choices))}.')
    return choices(value)


def _with_names(
    document: Document, entities: Sequence[str] | None, added: Sequence[str]
) -> Document | Failure:
    try:
        given = document.entities if entities is None else _names(entities)
        return replace(document, entities=given, added_entities=_names(added))
    except InputError as error:
        return document.failure(error)


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return strings(names if isinstance(names, str) else list(names), "the list of entities")


def _document(text: object) -> Document:
    if isinstance(text, dict):
        return from_record(text)
    if not isinstance(text, str):
        raise InputError(f"this is a {type(text).__name__}, and not text. Give a string.")
    return from_text(text.removeprefix("\ufeff"))


def _documents(inputs: Iterable[Input]) -> Iterator[Document | Failure]:
    for one in inputs:
        if isinstance(one, Path):
            yield from read_documents(one)
        elif isinstance(one, Document | Failure):
            yield one
        else:
            try:
                yield _document(one)
            except InputError as error:
                yield Failure(one.get("id") if isinstance(one, dict) else None, str(error))
