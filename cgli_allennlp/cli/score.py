import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.tasks import ScorerName
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.tasks import TASKS


def score(
    task: ScorerName,
    predictions: Annotated[
        Path, typer.Argument(help="The predictor's JSON Lines, or ProPara's leaderboard TSV.")
    ],
    gold: Annotated[Path, typer.Argument(help="The labelled data, in any of the data set's formats.")],
    sentence_level: Annotated[
        Path | None, typer.Option(metavar="DIR", help="ProPara: the crowd's answers, to add Cat-1, 2 and 3.")
    ] = None,
    single_story: Annotated[
        bool, typer.Option("--single-story", help="TRIP: add how well each story is judged alone.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one flat JSON object.")] = False,
) -> None:
    """Score predictions with the official metrics."""
    row = next(row for row in TASKS.values() if task in row.scorers)
    given = {"sentence_level": sentence_level, "single_story": single_story}
    options = {name: value for name, value in given.items() if value}
    for name in options.keys() - row.score_options:
        raise InputError(f"--{name.replace('_', '-')} is not for {task}. Leave it out.")
    scores = row.scorers[task](predictions, gold, **options)
    if as_json:
        print(json.dumps(scores))
        return
    from rich.console import Console

    from cgli_allennlp.report.scores import flat_table

    Console().print(*(row.score_tables(scores) if row.score_tables else [flat_table(scores)]))
