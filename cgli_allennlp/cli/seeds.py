import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from cgli_allennlp.cli.guard import READS, READS_DATA
from cgli_allennlp.cli.training_options import Folder, Overrides, Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.text.spelling import upper_first

_HEADINGS = {"precision": "P", "recall": "R", "f1": "F1"}


def seeds(
    configs: Annotated[list[Path], typer.Argument(help="The others are tested against the first."), READS],
    folder: Folder,
    count: Annotated[int, typer.Option("--seeds", min=1, help="Run seeds 1 to this.")] = 5,
    test: Annotated[
        Path | None, typer.Option(help="Score this split too, once for each run."), READS_DATA
    ] = None,
    overrides: Overrides = "",
    packages: Packages = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per row.")] = False,
) -> None:
    """Train configs over several seeds, and print their mean, 95% interval, best and significance."""
    require_toolkit()
    from cgli_allennlp.experiments import runs
    from cgli_allennlp.experiments.seeds import compare
    from cgli_allennlp.plugin.toolkit import toolkit

    with toolkit(packages or ()):
        rows = compare(runs.load_configs(configs, overrides), range(1, count + 1), test, folder)
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        _print_table(rows)


def _print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    main = rows[0]["main_metric"]
    metrics = list(dict.fromkeys(key for row in rows for key in row if isinstance(row[key], dict)))
    headings = {name: _HEADINGS.get(name, name.replace("_", " ").replace("f1", "F1")) for name in metrics}
    caption = (
        f"Mean ± 95% interval. Best: the {headings[main]} of the run that is best on dev. "
        "p: against the first config."
    )
    table = Table("Config", "Split", *map(upper_first, headings.values()), "Best", "p", caption=caption)
    for row in rows:
        means = (_mean_and_interval(row[name]) if name in row else "" for name in metrics)
        p_value = "" if row["p_value"] is None else f"{row['p_value']:.4f}"
        table.add_row(Text(row["config"]), row["split"], *means, f"{100 * row[main]['best']:.1f}", p_value)
    Console().print(table)


def _mean_and_interval(figure: Mapping[str, Any]) -> str:
    interval = "" if figure["interval"] is None else f" ± {100 * figure['interval']:.1f}"
    return f"{100 * figure['mean']:.1f}{interval}"
