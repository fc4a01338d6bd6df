import sys
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from cgli_allennlp.cli.analysis_options import FlowModel, Kind, KindChoice, TripModel
from cgli_allennlp.cli.document_inputs import READS_DOCUMENTS, READS_LINTER_CONFIG
from cgli_allennlp.cli.guard import WRITES
from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.suffixes import check_suffix
from cgli_allennlp.io.terminal import tell
from cgli_allennlp.io.text_files import STANDARD_INPUT

if TYPE_CHECKING:
    from cgli_allennlp.checks.linter import Linter
    from cgli_allennlp.checks.outcomes import Outcome, Tally
    from cgli_allennlp.checks.selection import Selection
    from cgli_allennlp.checks.targets import Listed
    from cgli_allennlp.report.findings.writer import FindingWriter


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...",
            help="Text, Markdown, HTML, Word, PDF, JSON or folders. - is standard input.",
            # An unreadable file is reported with the rest, and does not stop them.
            readable=False,
        ),
        READS_DOCUMENTS,
    ] = None,
    output_format: Annotated[
        str | None,
        typer.Option("--format", help="text, json, sarif or github. By default, the output's suffix says."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file."), WRITES] = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="RULES", help="Run only these rules, separated by commas.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULES", help="Leave out these rules.")] = None,
    list_rules: Annotated[
        bool, typer.Option("--list-rules", help="Print each rule with its severity here, and stop.")
    ] = False,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use this in place of cgli.toml or pyproject.toml."),
        READS_LINTER_CONFIG,
    ] = None,
    procedures_only: Annotated[
        bool,
        typer.Option("--procedures-only", help="Pass over named files with no procedure, as in a folder."),
    ] = False,
    kind: Kind = KindChoice.AUTO,
    flow_model: FlowModel = None,
    trip_model: TripModel = None,
    packages: Packages = None,
) -> None:
    """Find the mistakes in procedures. Exit 1 for an error or a warning, and 2 for bad input."""
    if not files and not list_rules and sys.stdin.isatty():
        raise InputError("there is nothing to check. Name a file or a folder, or pipe text in.")
    paths, stdout = files or [STANDARD_INPUT], sys.stdout
    require_toolkit()
    with writing(output) as file:
        # Imported once the output is known to be writable, since this takes seconds.
        from cgli_allennlp.checks.discovery import Configs
        from cgli_allennlp.checks.linter import Linter
        from cgli_allennlp.checks.selection import Selection
        from cgli_allennlp.checks.targets import list_targets
        from cgli_allennlp.plugin.toolkit import toolkit
        from cgli_allennlp.report.findings.writer import FindingWriter

        with toolkit(packages or ()):
            chosen = Selection.of(_split(select) if select else None, _split(ignore or []), {})
            writer, configs = FindingWriter.chosen(output_format, output), Configs(config)
            if list_rules:
                check_suffix(output, (".txt",))
                _write_rules(configs.current().selection.overridden(chosen), file)
                return
            # A folder's listing leaves out the file that the real standard output is going to.
            with redirect_stdout(stdout):
                targets = list_targets(paths, configs, chosen, procedures_only)
            status = _write_findings(Linter(kind.value, flow_model, trip_model), targets, writer, file)
    raise typer.Exit(status)


def _split(values: list[str]) -> list[str]:
    # A value with no name in it stays, to be refused: selecting no rule would pass every file.
    return [name for value in values for name in value.replace(",", " ").split() or [value]]


def _write_rules(selection: "Selection", file: TextIO) -> None:
    from cgli_allennlp.checks.rule import registered_rules
    from cgli_allennlp.checks.selection import OFF

    severities = {rule.name: rule.severity.value for rule in selection.rules()}
    descriptions = {rule.name: rule.description for rule in registered_rules()}
    width = max(map(len, descriptions))
    for name, description in sorted(descriptions.items()):
        print(f"{name:{width}}  {severities.get(name, OFF):10}  {description}", file=file)


def _write_findings(linter: "Linter", targets: list["Listed"], writer: "FindingWriter", file: TextIO) -> int:
    """Returns the exit status."""
    from cgli_allennlp.checks.outcomes import Tally

    tally = Tally()
    writer.write(_outcomes(linter, targets, tally), file)
    for note in tally.notes():
        tell(f"note: {note}")
    print(tally.summary(), file=file if writer.takes_summary else sys.stderr, flush=True)
    return tally.exit_status


def _outcomes(linter: "Linter", targets: list["Listed"], tally: "Tally") -> Iterator["Outcome"]:
    from tqdm import tqdm

    from cgli_allennlp.checks.outcomes import Failed
    from cgli_allennlp.checks.targets import Target

    outcomes = (
        one
        for target in targets
        for one in (linter.check(target) if isinstance(target, Target) else [target])
    )
    is_terminal = sys.stderr.isatty()
    # A file of records holds any number of documents, and tqdm drops the total once it is passed.
    # A short run into a pipe or a log needs no progress bar.
    for outcome in tqdm(
        outcomes, "checking", len(targets), unit=" documents", leave=False, delay=0 if is_terminal else 60
    ):
        tally.add(outcome)
        # The bar is off the screen while the writer prints.
        with tqdm.external_write_mode(sys.stderr) if is_terminal else nullcontext():
            if isinstance(outcome, Failed):
                tell(f"error: {outcome.error}")
            yield outcome
