from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.io.errors import InputError

_DOWNLOADS_AT_ONCE = 8


def data(
    name: Annotated[str, typer.Argument(help="propara, trip, flow, implicit_references, claire or wikihow.")],
    copy: Annotated[Path | None, typer.Option("--from", help="Import a copy from this folder.")] = None,
    folder: Annotated[Path, typer.Option("--to", envvar="CGLI_DATA", help="The data folder.")] = Path("data"),
    mirror: Annotated[
        str, typer.Option(help="A server that has each file at REPOSITORY/COMMIT/PATH.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download a data set from its pinned source, or import a copy, and check it."""
    from tqdm import tqdm

    from cgli_allennlp.io.data_sets import catalogue, fetch

    data_sets = catalogue()
    if name not in data_sets:
        raise InputError(f'there is no data set "{name}". Choose from: {", ".join(data_sets)}.')
    files = [*data_sets[name], *(data_sets["wikihow"] if name == "implicit_references" else ())]
    # The flow data is 1,600 small files, whose time goes in waiting for each answer.
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        fetched = pool.map(lambda file: fetch(file, folder, mirror, copy), files)
        for _ in tqdm(fetched, name, len(files), unit=" files"):
            pass
    print(folder / name)
