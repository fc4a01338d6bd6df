"""Options that the commands which train have in common. They are named as in `allennlp train`."""

from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import Fills

_RUN_FILES = ("*/seed-*/*", "*/fold-*/*", "fold-*/*", "teacher/*", "student/*", "silver-*.jsonl")

Folder = Annotated[
    Path, typer.Option("--serialization-dir", "-s", help="Run again with it to resume."), Fills(_RUN_FILES)
]
Overrides = Annotated[str, typer.Option("--overrides", "-o", help="JSON, applied to every config.")]
Packages = Annotated[
    list[str] | None, typer.Option("--include-package", help="A package of your components.")
]
