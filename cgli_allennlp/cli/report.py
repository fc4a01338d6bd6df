from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS_DATA, WRITES
from cgli_allennlp.cli.output import writing
from cgli_allennlp.io.suffixes import check_suffix


def report(
    predictions: Annotated[
        Path, typer.Argument(help="Any task's predictions or labels, or an analysis."), READS_DATA
    ],
    gold: Annotated[
        Path | None, typer.Option(help="Mark the errors against this, and put the worst first."), READS_DATA
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a page to this file."), WRITES
    ] = None,
) -> None:
    """Show predictions as a page, or in the terminal."""
    check_suffix(output, (".html", ".htm"))
    from rich.console import Console

    from cgli_allennlp.io.text_files import rereadable
    from cgli_allennlp.report import html, stored

    with rereadable(predictions) as path:
        if output:
            with writing(output) as file:
                sections, overview = stored.compared(path, gold) if gold else (stored.sections(path), None)
                html.write_page(sections, file, overview)
        else:
            for table in stored.tables(path, gold):
                Console().print(table)
