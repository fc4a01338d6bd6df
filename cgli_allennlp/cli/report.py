from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.io.errors import InputError


def report(predictions: Annotated[Path, typer.Argument(help="Predictions, or labelled paragraphs.")]) -> None:
    """Print each paragraph's grid."""
    from rich.console import Console

    from cgli_allennlp.propara.formats import read_paragraphs
    from cgli_allennlp.report.terminal import grid_table

    paragraphs = read_paragraphs(predictions, need_text=True)
    for paragraph in paragraphs:
        if not paragraph.is_labelled:
            raise InputError(f"{predictions}: {paragraph.label} has no states. Run `allennlp predict` first.")
    Console().print(*map(grid_table, paragraphs))
