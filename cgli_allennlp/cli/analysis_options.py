"""The options that `cgli analyze` and `cgli serve` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class KindChoice(StrEnum):
    """Lists the values of `--kind`."""

    AUTO = "auto"
    INSTRUCTIONS = "instructions"
    PROCESS = "process"
    STORY = "story"


Kind = Annotated[
    KindChoice, typer.Option(help="What the documents are, which decides the models that read them.")
]
FlowModel = Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Read instructions with this model.")]
ProParaModel = Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Track entities with this model.")]
TripModel = Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Find conflicts with this model.")]
ImplicitModel = Annotated[
    Path | None, typer.Option(metavar="ARCHIVE", help="Find references with this model.")
]
