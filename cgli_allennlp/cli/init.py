from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import Fills
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.terminal import tell

_FOLDERS = ("training_configs", "fixtures", "samples", "examples")
_LEFT_OUT = {"archives", "outputs", "__pycache__", "runs"}
_PACKAGE = Path(__file__).parent.parent
# A wheel has the starter files inside the package, and a checkout beside it.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if it is not there."), Fills()],
) -> None:
    """Write the training configs, tiny data sets, sample texts and example plugin into a folder of yours."""
    files = {
        folder / file.relative_to(STARTER): file.read_bytes()
        for name in _FOLDERS
        for file in sorted((STARTER / name).rglob("*"))
        if file.is_file() and _LEFT_OUT.isdisjoint(file.relative_to(STARTER).parts)
    }
    for target, content in files.items():
        if target.exists() and target.read_bytes() != content:
            raise InputError(
                f"{target} differs from ours, so nothing was written. Move it, or use another folder."
            )
    for target, content in files.items():
        if not target.exists():
            with replacing(target) as partial:
                partial.write_bytes(content)
    tell(f"Wrote {len(files)} files. Try `cgli analyze {folder / 'samples/traybake.md'}`.")
    print(folder)
