import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.training_options import Folder, Overrides, Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError


def seeds(
    configs: Annotated[list[Path], typer.Argument(help="The others are tested against the first.")],
    folder: Folder,
    count: Annotated[int, typer.Option("--seeds", min=1, help="Run seeds 1 to this.")] = 5,
    test: Annotated[Path | None, typer.Option(help="Score this split too, once for each run.")] = None,
    overrides: Overrides = "",
    packages: Packages = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per row.")] = False,
) -> None:
    """Train configs over several seeds, and print their mean, 95% interval, best and significance."""
    if len({path.stem for path in configs}) < len(configs):
        raise InputError("two configs have the same file name, which names their runs. Rename one.")
    require_toolkit()
    from rich.console import Console

    from cgli_allennlp.experiments import runs
    from cgli_allennlp.experiments.seeds import compare
    from cgli_allennlp.plugin.toolkit import toolkit
    from cgli_allennlp.report.scores import seeds_table

    with toolkit(packages or ()):
        loaded = {path.stem: runs.load_config(path, overrides) for path in configs}
        rows = compare(loaded, range(1, count + 1), test, folder)
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        Console().print(seeds_table(rows))
