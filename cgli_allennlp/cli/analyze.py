import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cgli_allennlp.analysis.settings import Resolver, Tracker
from cgli_allennlp.cli.analysis_options import (
    FlowModel,
    ImplicitModel,
    Kind,
    KindChoice,
    ProParaModel,
    ResolverOption,
    TrackerOption,
    TripModel,
)
from cgli_allennlp.cli.document_inputs import READS_DOCUMENTS
from cgli_allennlp.cli.guard import WRITES
from cgli_allennlp.cli.output import unless_all_fail, writing
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.terminal import tell
from cgli_allennlp.io.text_files import STANDARD_INPUT

if TYPE_CHECKING:
    from cgli_allennlp.analysis.result import Analysis
    from cgli_allennlp.documents.document import Failure


def analyze(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Text, Markdown, HTML, Word, PDF, JSON or folders. - is standard input."),
        READS_DOCUMENTS,
    ] = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="table, json, html, csv, cooklang or a plugin's. By default, the output's suffix says.",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file."), WRITES] = None,
    entities: Annotated[
        list[str] | None, typer.Option("--entity", help="Track this in place of what is found.")
    ] = None,
    added: Annotated[list[str] | None, typer.Option("--add-entity", help="Track this too.")] = None,
    references: Annotated[bool, typer.Option(help="Look for what is left unsaid.")] = True,
    fill: Annotated[bool, typer.Option(help="Fill in confident references before tracking.")] = True,
    conflicts: Annotated[bool, typer.Option(help="Look for contradictions.")] = True,
    kind: Kind = KindChoice.AUTO,
    tracker: TrackerOption = Tracker.FLOW,
    resolver: ResolverOption = Resolver.FLOW,
    flow_model: FlowModel = None,
    propara_model: ProParaModel = None,
    trip_model: TripModel = None,
    implicit_model: ImplicitModel = None,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Spread the work over a Ray cluster.")
    ] = None,
    packages: Packages = None,
) -> None:
    """Say what happens to each thing, which steps clash, and what is left unsaid."""
    if not files and sys.stdin.isatty():
        raise InputError("there is nothing to analyse. Name a file, or pipe text in.")
    paths = files or [STANDARD_INPUT]
    if len(paths) == 1 and paths[0] != STANDARD_INPUT and not paths[0].exists():
        raise InputError(f"{paths[0]}: there is no such file. Check the path.")
    require_toolkit()
    settings = {
        "kind": kind.value,
        "tracker": tracker.value,
        "resolver": resolver.value,
        "flow_model": flow_model,
        "propara_model": propara_model,
        "trip_model": trip_model,
        "implicit_model": implicit_model,
        "find_references": references,
        "fill_references": fill,
        "find_conflicts": conflicts,
    }
    choices = {"entities": entities, "add_entities": added or ()}
    failures: list[Failure] = []
    with writing(output) as file:
        # Imported once the output is known to be writable, since this takes seconds.
        from cgli_allennlp.plugin.toolkit import load_own_plugins, toolkit
        from cgli_allennlp.report.writer import Writer

        with toolkit(packages or (), load_own_plugins):
            results = _reported(_results(paths, settings, choices, ray, packages or []), failures)
            results = unless_all_fail(results, output)
            Writer.chosen(output_format, output).write(results, file)
    raise typer.Exit(2 if failures else 0)


def _results(
    paths: list[Path], settings: dict[str, Any], choices: dict[str, Any], ray: str | None, packages: list[str]
) -> Iterator["Analysis | Failure"]:
    from tqdm import tqdm

    from cgli_allennlp.documents.reading import read_documents

    documents = chain.from_iterable(map(read_documents, paths))
    if ray is None:
        from cgli_allennlp.analyzer import Analyzer

        results = Analyzer(**settings).analyze_many(documents, **choices)
    else:
        from cgli_allennlp.serving.cluster import analyze_on_ray

        results = analyze_on_ray(documents, ray, settings, choices, packages)
    # A short run into a pipe or a log needs no progress bar.
    yield from tqdm(
        results, "analysing", unit=" documents", leave=False, delay=0 if sys.stderr.isatty() else 60
    )


def _reported(
    results: Iterable["Analysis | Failure"], failures: list["Failure"]
) -> Iterator["Analysis | Failure"]:
    from tqdm import tqdm

    from cgli_allennlp.documents.document import Failure

    for result in results:
        if isinstance(result, Failure):
            # tqdm would draw its bar again, even where it was never shown.
            with tqdm.external_write_mode(sys.stderr) if sys.stderr.isatty() else nullcontext():
                tell(f"error: {result.error}")
            failures[:] = [result]
        yield result
