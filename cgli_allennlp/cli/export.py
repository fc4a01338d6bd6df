import sys
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.tasks import ExportedTask
from cgli_allennlp.io.errors import located


def export(
    task: ExportedTask, predictions: Annotated[Path, typer.Argument(help="The predictor's JSON Lines.")]
) -> None:
    """Print predictions as the leaderboard's TSV."""
    from cgli_allennlp.propara.formats import leaderboard, read_paragraphs
    from cgli_allennlp.propara.formats.checks import by_id

    paragraphs = read_paragraphs(predictions)
    with located(predictions):
        rows = list(leaderboard.to_rows(list(by_id(paragraphs, "predictions").values())))
    # Bytes, so that the file is the same whatever the terminal's encoding and line ends.
    sys.stdout.buffer.write("".join(row + "\n" for row in rows).encode())
