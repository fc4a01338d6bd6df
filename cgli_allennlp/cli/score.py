import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from cgli_allennlp.cli.guard import READS, READS_DATA, READS_MODEL, WRITES
from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.tasks import ScorerName
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.suffixes import JSON_LINES, check_suffix
from cgli_allennlp.tasks import TASKS


def score(
    task: Annotated[ScorerName, typer.Argument(help="The task, which decides the metrics.")],
    predictions: Annotated[
        Path,
        typer.Argument(help="Any system's answers: JSON Lines, an official scorer's TSV or a spreadsheet."),
        READS_DATA,
    ],
    gold: Annotated[
        Path, typer.Argument(help="The labelled data, in any of the data set's formats."), READS_DATA
    ],
    sentence_level: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="ProPara: the crowd's answers, to add Cat-1, 2 and 3."),
        READS,
    ] = None,
    single_story: Annotated[
        bool, typer.Option("--single-story", help="TRIP: add how well each story is judged alone.")
    ] = False,
    subset: Annotated[
        bool,
        typer.Option("--subset", help="Score only the items that both the predictions and the gold have."),
    ] = False,
    count_wrong: Annotated[
        bool, typer.Option("--count-wrong", help="Count missing and malformed answers as wrong, and go on.")
    ] = False,
    interval: Annotated[bool, typer.Option("--interval", help="Add 95% bootstrap intervals.")] = False,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="OTHER", help="Compare with these predictions, by a paired test."),
        READS_DATA,
    ] = None,
    per_item: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each item's scores: .csv, .tsv, .xlsx, or .jsonl."),
        WRITES,
    ] = None,
    reader: Annotated[
        str | None,
        typer.Option(help="Read the gold with this dataset reader: its name, its JSON, or an archive's."),
        READS_MODEL,
    ] = None,
    packages: Packages = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one flat JSON object.")] = False,
) -> None:
    """Score predictions with the official metrics."""
    from cgli_allennlp.experiments.grading import grade_files, item_rows
    from cgli_allennlp.io.tables.spreadsheets import SUFFIXES
    from cgli_allennlp.plugin.grader import Rules

    check_suffix(per_item, (*SUFFIXES, *JSON_LINES))
    row = next(row for row in TASKS.values() if task in row.scorers)
    given = {"sentence_level": sentence_level, "single_story": single_story}
    options = {name: value for name, value in given.items() if value}
    for name in options.keys() - row.score_options:
        raise InputError(f"--{name.replace('_', '-')} is not for {task}. Leave it out.")
    grader = row.scorers[task](Rules(subset, count_wrong), **options)
    paths = [predictions, *filter(None, [compare])]
    if packages and not reader:
        raise InputError("--include-package brings a reader. Name it with --reader, or leave both out.")
    with ExitStack() as stack:
        if reader:
            require_toolkit()
            from cgli_allennlp.experiments.config_data import ReadingScorer, named_reader
            from cgli_allennlp.plugin.toolkit import toolkit

            stack.enter_context(toolkit(packages or ()))
            grader = ReadingScorer(grader, row, named_reader(reader), gold)
        files = grade_files(grader, paths, gold)
    pairs, *others = (list(file.pairs.values()) for file in files)
    scores, figures = grader.scores(pairs), dict[str, float]()
    if interval or compare:
        from cgli_allennlp.experiments import uncertainty

        figures |= uncertainty.intervals(grader, pairs, scores) if interval else {}
        figures |= uncertainty.comparison(grader, pairs, others[0], scores) if compare else {}
    if per_item:
        _write_items(item_rows(grader, files), per_item)
    if as_json:
        for file, suffix in zip(files if subset or count_wrong else (), ("", "_other"), strict=False):
            figures |= {name + suffix: count for name, count in file.counts.items()}
        print(json.dumps(scores | figures))
        return
    from rich.console import Console

    from cgli_allennlp.report.scores import flat_table, uncertainty_table

    if figures:
        Console().print(uncertainty_table(scores, figures, f"{len(pairs)} {grader.kind}s"), crop=False)
    elif row.score_tables and "f1" in scores:
        Console().print(*row.score_tables(scores))
    else:
        Console().print(flat_table(scores), crop=False)


def _write_items(rows: list[dict[str, Any]], path: Path) -> None:
    from cgli_allennlp.io.tables.spreadsheets import SUFFIXES, spreadsheet_bytes

    with writing(path) as file:
        if path.suffix.lower() in SUFFIXES:
            columns = list(dict.fromkeys(name for row in rows for name in row))
            table = [columns, *([row.get(name, "") for name in columns] for row in rows)]
            file.buffer.write(spreadsheet_bytes(table, path.suffix))
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
