"""The command `cgli cross-validate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS
from cgli_allennlp.cli.training_options import Folder, Overrides, Packages
from cgli_allennlp.host.setup.installation import require_toolkit


def cross_validate(
    configs: Annotated[list[Path], typer.Argument(help="The others are tested against the first."), READS],
    folder: Folder,
    folds: Annotated[int, typer.Option(min=2, help="Split the training paragraphs into this many.")] = 5,
    overrides: Overrides = "",
    packages: Packages = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per config.")] = False,
) -> None:
    """Train ProPara configs without each fold of their training data in turn, and score them on it."""
    require_toolkit()
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from cgli_allennlp.experiments import cross_validation, runs
    from cgli_allennlp.plugin.toolkit import toolkit

    with toolkit(packages or ()):
        rows = cross_validation.cross_validate(runs.load_configs(configs, overrides), folds, folder)
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
        return
    table = Table("Config", "P", "R", "F1", "F1 of each fold", "p", caption="p: against the first config.")
    for row in rows:
        pooled = (f"{100 * row[metric]:.1f}" for metric in ("precision", "recall", "f1"))
        each = ", ".join(f"{100 * f1:.1f}" for f1 in row["fold_f1"])
        table.add_row(
            Text(row["config"]), *pooled, each, "" if row["p_value"] is None else f"{row['p_value']:.4f}"
        )
    Console().print(table)
