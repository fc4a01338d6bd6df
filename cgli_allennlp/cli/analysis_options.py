"""The options that `cgli analyze` and `cgli serve` share."""

from pathlib import Path
from typing import Annotated

import typer

ProParaModel = Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Track entities with this model.")]
TripModel = Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Find conflicts with this model.")]
ImplicitModel = Annotated[
    Path | None, typer.Option(metavar="ARCHIVE", help="Find references with this model.")
]
