import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.tasks import Task
from cgli_allennlp.io.errors import located


def score(
    task: Task,
    predictions: Annotated[Path, typer.Argument(help="The predictor's JSON Lines, or leaderboard TSV.")],
    gold: Annotated[Path, typer.Argument(help="Labelled paragraphs, in any of the data set's formats.")],
    sentence_level: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The crowd's answers, to add Cat-1, 2 and 3.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one flat JSON object.")] = False,
) -> None:
    """Score predictions with the official metrics."""
    from rich.console import Console

    from cgli_allennlp.propara.formats import read_paragraphs
    from cgli_allennlp.propara.scoring import score_documents, score_sentences
    from cgli_allennlp.report.scores import score_tables

    predicted, answers = read_paragraphs(predictions), read_paragraphs(gold)
    with located(f"{predictions} against {gold}"):
        scores = score_documents(predicted, answers)
    if sentence_level:
        scores |= score_sentences(predicted, sentence_level)
    if as_json:
        print(json.dumps(scores))
    else:
        Console().print(*score_tables(scores))
