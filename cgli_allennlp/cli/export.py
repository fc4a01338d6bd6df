import sys
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS_DATA, WRITES
from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.tasks import ExportedTask, Layout
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.suffixes import check_suffix
from cgli_allennlp.tasks import EXPORTS


def export(
    task: Annotated[ExportedTask, typer.Argument(help="The task that the predictions are for.")],
    predictions: Annotated[
        Path, typer.Argument(help="Predictions or labels, in any of the task's formats."), READS_DATA
    ],
    layout: Annotated[
        Layout | None,
        typer.Option(
            "--format",
            help="ProPara: leaderboard (the default), sentence-level, or a spreadsheet with rows (one per "
            "change; the default for .csv and .xlsx) or columns (one per entity). CLAIRE: scores or labels.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write to this file. A spreadsheet is .csv, .tsv or .xlsx."),
        WRITES,
    ] = None,
    names: Annotated[
        Path | None,
        typer.Option(
            "--gold",
            help="The sentence-level gold's folder, or CLAIRE's data file: what the official scorer's "
            "names and numbers are taken from.",
        ),
        READS_DATA,
    ] = None,
) -> None:
    """Write predictions for an official scorer, or as a spreadsheet to correct."""
    row, suffix = EXPORTS[task], output.suffix.lower() if output else ""
    needs_spreadsheet = suffix in (".csv", ".xlsx")
    chosen = layout or (row.spreadsheets if needs_spreadsheet and row.spreadsheets else row.official)[0]
    if chosen not in row.layouts:
        raise InputError(f"--format {chosen} is not for {task}. Choose from: {', '.join(row.layouts)}.")
    if needs_spreadsheet and chosen not in row.spreadsheets:
        raise InputError(f"{output}: the format {chosen} is an official scorer's TSV. Name a .tsv file.")
    if suffix in (".xls", ".ods"):
        raise InputError(f"{output}: {suffix} files cannot be written. Name an .xlsx or a .csv file.")
    if layout is None:
        check_suffix(
            output, (".tsv", ".txt", *((".csv", ".xlsx") if row.spreadsheets else ())), "give --format"
        )
    if names and chosen not in row.takes_gold:
        raise InputError(f"--gold is not for the format {chosen}. Leave it out.")
    # Bytes, so that the file is the same whatever the terminal's encoding and line ends.
    data = row.write(predictions, chosen, suffix, names)
    if output is None:
        sys.stdout.buffer.write(data)
        return
    with writing(output) as file:
        file.buffer.write(data)
