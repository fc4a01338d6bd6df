"""The options that `cgli analyze` and `cgli serve` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.analysis.settings import Resolver, Tracker
from cgli_allennlp.cli.document_inputs import READS_ANALYSIS_MODEL


class KindChoice(StrEnum):
    """Lists the values of `--kind`."""

    AUTO = "auto"
    INSTRUCTIONS = "instructions"
    PROCESS = "process"
    STORY = "story"


Kind = Annotated[
    KindChoice, typer.Option(help="What the documents are, which decides the models that read them.")
]
TrackerOption = Annotated[Tracker, typer.Option(help="The model that fills in the grid of instructions.")]
ResolverOption = Annotated[Resolver, typer.Option(help="The model that finds the gaps in instructions.")]
FlowModel = Annotated[
    Path | None,
    typer.Option(metavar="ARCHIVE", help="Read instructions with this model."),
    READS_ANALYSIS_MODEL,
]
ProParaModel = Annotated[
    Path | None, typer.Option(metavar="ARCHIVE", help="Track entities with this model."), READS_ANALYSIS_MODEL
]
TripModel = Annotated[
    Path | None, typer.Option(metavar="ARCHIVE", help="Find conflicts with this model."), READS_ANALYSIS_MODEL
]
ImplicitModel = Annotated[
    Path | None,
    typer.Option(metavar="ARCHIVE", help="Find references with this model."),
    READS_ANALYSIS_MODEL,
]
