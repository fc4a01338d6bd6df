from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS, Fills
from cgli_allennlp.io.errors import InputError


def data(
    name: Annotated[str, typer.Argument(help="propara, trip, flow, implicit_references, claire or wikihow.")],
    copy: Annotated[
        Path | None, typer.Option("--from", help="Import a copy from this folder."), READS
    ] = None,
    folder: Annotated[
        Path, typer.Option("--to", envvar="CGLI_DATA", help="The data folder."), Fills()
    ] = Path("data"),
    mirror: Annotated[
        str, typer.Option(help="A server that has each file at REPOSITORY/COMMIT/PATH.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download a data set from its pinned source, or import a copy, and check it."""
    from cgli_allennlp.experiments.data_sets import catalogue, fetch

    data_sets = catalogue()
    if name not in data_sets:
        raise InputError(f'there is no data set "{name}". Choose from: {", ".join(data_sets)}.')
    files = [*data_sets[name], *(data_sets["wikihow"] if name == "implicit_references" else ())]
    fetch(files, folder, mirror, copy)
    print(folder / name)
