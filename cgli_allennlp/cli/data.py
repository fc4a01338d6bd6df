import sys
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.io.errors import InputError


def data(
    name: Annotated[str, typer.Argument(help="The data set: propara.")],
    copy: Annotated[Path | None, typer.Option("--from", help="Import a copy from this folder.")] = None,
    folder: Annotated[Path, typer.Option("--to", envvar="CGLI_DATA", help="The data folder.")] = Path("data"),
    mirror: Annotated[
        str, typer.Option(help="A server that has each file at REPOSITORY/COMMIT/PATH.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download a data set from its pinned source, or import a copy, and check it."""
    from cgli_allennlp.io.data_sets import catalogue, fetch

    data_sets = catalogue()
    if name not in data_sets:
        raise InputError(f'there is no data set "{name}". Choose from: {", ".join(data_sets)}.')
    for number, file in enumerate(data_sets[name], 1):
        print(f"{number}/{len(data_sets[name])} {file.name}", file=sys.stderr)
        fetch(file, folder, mirror, copy)
    print(folder / name)
