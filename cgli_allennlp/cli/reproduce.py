from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import Fills
from cgli_allennlp.cli.init import STARTER
from cgli_allennlp.cli.training_options import Overrides
from cgli_allennlp.experiments.papers.catalogue import EXHIBITS
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import parse_object
from cgli_allennlp.io.terminal import tell


class Size(StrEnum):
    SMALL = "small"
    PAPER = "paper"


_NOTES = {
    Size.SMALL: "Ours are from one short run of a small model, so expect less than the published ones.",
    Size.PAPER: "Ours are from the paper's settings, with a 95% interval where there are several seeds.",
}


def reproduce(
    name: Annotated[str | None, typer.Argument(help="With none, they are all listed.")] = None,
    size: Annotated[Size, typer.Option(help="small runs on a CPU, and paper needs a GPU.")] = Size.SMALL,
    folder: Annotated[
        Path, typer.Option("--serialization-dir", "-s", help="Where the runs are kept and reused."), Fills()
    ] = Path("runs/reproduce"),
    overrides: Overrides = "",
    mirror: Annotated[str, typer.Option(help="As for `cgli data`.")] = "https://raw.githubusercontent.com",
) -> None:
    """Make one of the papers' tables or figures, with the published figures beside ours."""
    if name is None:
        for one, exhibit in EXHIBITS.items():
            data_sets = ", ".join(dict.fromkeys(file.partition("/")[0] for file in exhibit.files))
            print(f"{one:21} {exhibit.description:35} needs {exhibit.needs}, and the data {data_sets}")
        return
    if name not in EXHIBITS:
        raise InputError(f'there is no table or figure "{name}". Choose from: {", ".join(EXHIBITS)}.')
    exhibit = EXHIBITS[name]
    with located("--overrides"):
        changes = parse_object(overrides or "{}")
    _fetch(exhibit.files, mirror)
    require_toolkit()
    from cgli_allennlp.experiments.papers.workshop import Workshop
    from cgli_allennlp.plugin.toolkit import toolkit

    workshop = Workshop(STARTER / "training_configs", folder / size, size == Size.SMALL, changes)
    with toolkit():
        body = resolve_name(f"cgli_allennlp.experiments.papers.{exhibit.maker}")(workshop)
    note = _NOTES[size] * (exhibit.needs != "no training") + f" These overrides apply: `{overrides}`" * bool(
        changes
    )
    text = (
        f"# {name}: {exhibit.description}\n\n{body}\n\nFigures in [brackets] are the paper's. {note}".rstrip()
    )
    with replacing(workshop.folder / f"{name}.md") as partial:
        partial.write_text(f"{text}\n", encoding="utf-8")
    print(text)
    tell(f"This is saved as {workshop.folder / name}.md")


def _fetch(names: tuple[str, ...], mirror: str) -> None:
    """Fetches each missing file with the others of its own folder, which a reader may need too."""
    from cgli_allennlp.experiments.data_sets import catalogue, fetch

    folders = {Path(name).parent for name in names if not (data_folder() / name).exists()}
    files = (file for own in catalogue().values() for file in own if Path(file.name).parent in folders)
    missing = [file for file in files if not (data_folder() / file.name).exists()]
    try:
        if missing:
            fetch(missing, data_folder(), mirror)
    except InputError as error:
        places = (
            f"\n  {data_folder() / file.name} from {mirror}/{file.source}"
            for file in missing
            if not (data_folder() / file.name).exists()
        )
        raise InputError(
            f"{str(error).partition('. Check')[0]}. Put these files in "
            f"place, and run this again:{''.join(places)}"
        ) from None
