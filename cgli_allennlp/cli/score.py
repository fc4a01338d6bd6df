import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.tasks import ScoredTask
from cgli_allennlp.io.errors import InputError, located


def score(
    task: ScoredTask,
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
    if (sentence_level and task != ScoredTask.PROPARA) or (single_story and task != ScoredTask.TRIP):
        raise InputError("--sentence-level is for propara, and --single-story for trip. Leave the other out.")
    if task == ScoredTask.PROPARA:
        scores = _propara(predictions, gold, sentence_level)
    elif task == ScoredTask.TRIP:
        scores = _trip(predictions, gold, single_story)
    else:
        scores = _gaps(predictions, gold, rated=task == ScoredTask.CLAIRE)
    if as_json:
        print(json.dumps(scores))
        return
    from rich.console import Console

    from cgli_allennlp.report.scores import flat_table, score_tables

    Console().print(*(score_tables(scores) if task == ScoredTask.PROPARA else [flat_table(scores)]))


def _propara(predictions: Path, gold: Path, sentence_level: Path | None) -> dict[str, float]:
    from cgli_allennlp.propara.formats import read_paragraphs
    from cgli_allennlp.propara.scoring import score_documents, score_sentences

    predicted, answers = read_paragraphs(predictions), read_paragraphs(gold)
    with located(f"{predictions} against {gold}"):
        scores = score_documents(predicted, answers)
    return scores | (score_sentences(predicted, sentence_level) if sentence_level else {})


def _trip(predictions: Path, gold: Path, single_story: bool) -> dict[str, float]:
    from cgli_allennlp.trip import formats, scoring

    predicted, answers = formats.read_examples(predictions), formats.read_examples(gold)
    with located(f"{predictions} against {gold}"):
        pairs = scoring.pair_up(predicted, answers)
        return scoring.official_scores(pairs) | (scoring.single_story_scores(pairs) if single_story else {})


def _gaps(predictions: Path, gold: Path, rated: bool) -> dict[str, float]:
    from cgli_allennlp.implicit import formats, scoring

    predicted, answers = formats.read_gaps(predictions), formats.read_gaps(gold)
    with located(f"{predictions} against {gold}"):
        pairs = scoring.pair_up(predicted, answers)
        return scoring.claire_scores(pairs) if rated else scoring.recall_scores(pairs)
