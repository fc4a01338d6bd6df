from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cgli_allennlp.cli.output import writing

if TYPE_CHECKING:
    from rich.console import RenderableType


def report(
    predictions: Annotated[Path, typer.Argument(help="Any task's predictions or labels, or an analysis.")],
    gold: Annotated[
        Path | None, typer.Option(help="Mark the errors against this, and put the worst first.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a page to this file.")] = None,
) -> None:
    """Show predictions as a page, or in the terminal."""
    from rich.console import Console

    from cgli_allennlp.analysis import stored
    from cgli_allennlp.report import html, terminal

    if output:
        page = html.page(stored.sections(predictions, gold))
        with writing(output, [predictions, *filter(None, [gold])]) as file:
            file.write(page)
        return
    tables: list[RenderableType]
    if gold is None and stored.task_of(predictions) == "propara":
        tables = list(map(terminal.grid_table, stored.labelled_paragraphs(predictions, need_text=True)))
    else:
        tables = [
            table
            for section in stored.sections(predictions, gold)
            for table in terminal.section_tables(section)
        ]
    Console().print(*tables, sep="\n")
