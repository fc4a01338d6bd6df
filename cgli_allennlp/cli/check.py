import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, redirect_stdout
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from more_itertools import side_effect

from cgli_allennlp.cli.analysis_options import FlowModel, Kind, KindChoice, TripModel
from cgli_allennlp.cli.document_inputs import READS_DOCUMENTS, READS_LINTER_CONFIG
from cgli_allennlp.cli.guard import READS, WRITES
from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.environment import GLOBAL_PLUGINS
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.atomic import is_replaced
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.overwriting import identity
from cgli_allennlp.io.registry import has_plugin_components
from cgli_allennlp.io.suffixes import check_suffix
from cgli_allennlp.io.terminal import tell
from cgli_allennlp.io.text_files import STANDARD_INPUT

if TYPE_CHECKING:
    from cgli_allennlp.checks.cached_linter import CachedLinter
    from cgli_allennlp.checks.linter import Linter
    from cgli_allennlp.checks.outcomes import Outcome
    from cgli_allennlp.checks.selection import Selection
    from cgli_allennlp.checks.targets import Listed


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
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Hide the findings that this baseline has."), READS
    ] = None,
    write_baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Record today's findings as a baseline, and exit 0."),
        WRITES,
    ] = None,
    exit_zero: Annotated[
        bool, typer.Option("--exit-zero", help="Exit 0 even if there are findings.")
    ] = False,
    stdin_filename: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The file that standard input stands for."), READS
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")] = False,
    kind: Kind = KindChoice.AUTO,
    flow_model: FlowModel = None,
    trip_model: TripModel = None,
    packages: Packages = None,
) -> None:
    """Find the mistakes in procedures. Exit 1 for an error or a warning, and 2 for bad input."""
    if not files and not list_rules and sys.stdin.isatty():
        raise InputError("there is nothing to check. Name a file or a folder, or pipe text in.")
    paths, stdout = files or [STANDARD_INPUT], sys.stdout
    if stdin_filename and STANDARD_INPUT not in paths:
        raise InputError("--stdin-filename names standard input, which is not read. Give - as the path.")
    require_toolkit()
    with writing(output) as file, ExitStack() as stack:
        from cgli_allennlp.checks.baseline import Baseline
        from cgli_allennlp.checks.cache import Cache
        from cgli_allennlp.checks.cached_linter import CachedLinter
        from cgli_allennlp.checks.discovery import Configs
        from cgli_allennlp.checks.outcomes import Tally
        from cgli_allennlp.checks.selection import Selection
        from cgli_allennlp.checks.targets import list_targets
        from cgli_allennlp.report.findings.writer import FindingWriter

        @cache
        def start_toolkit() -> None:
            from cgli_allennlp.plugin.toolkit import load_own_plugins, toolkit

            stack.enter_context(toolkit(packages or (), load_own_plugins))

        def start_linter() -> "Linter":
            start_toolkit()
            from cgli_allennlp.checks.linter import Linter

            return Linter(kind.value, flow_model, trip_model)

        # A plugin may read anything, so no key could cover it.
        if has_plugins := bool(packages or GLOBAL_PLUGINS.is_file() or has_plugin_components()):
            start_toolkit()
        chosen = Selection.of(_split(select) if select else None, _split(ignore or []), {})
        writer, configs = FindingWriter.chosen(output_format, output), Configs(config)
        if list_rules:
            check_suffix(output, (".txt",))
            _write_rules(configs.current().selection.overridden(chosen), file)
            return
        # A folder's listing leaves out the file that the real standard output is going to.
        with redirect_stdout(stdout):
            targets = list_targets(paths, configs, chosen, procedures_only, stdin_filename)
        baselines = {identity(one) for one in (baseline, write_baseline) if one} - {None}
        targets = [one for one in targets if identity(Path(one.file)) not in baselines]
        store = None if no_cache or has_plugins else Cache(kind.value, (flow_model, trip_model))
        linter, tally = CachedLinter(start_linter, store), Tally()
        outcomes = _outcomes(linter, targets)
        if renewed := write_baseline and Baseline(write_baseline):
            outcomes = (
                renewed.read() if is_replaced(write_baseline) and write_baseline.stat().st_size else renewed
            ).recording(outcomes)
        if baseline:
            outcomes = Baseline(baseline).read().hiding(outcomes)
        writer.write(side_effect(tally.add, outcomes), file)
        for note in tally.notes():
            tell(f"note: {note}")
        print(tally.summary(), file=file if writer.takes_summary else sys.stderr, flush=True)
        if renewed:
            tell(f"{write_baseline} now holds {renewed.write():,} findings.")
    raise typer.Exit(0 if (exit_zero or write_baseline) and not tally.failed else tally.exit_status)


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


def _outcomes(linter: "CachedLinter", targets: list["Listed"]) -> Iterator["Outcome"]:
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
        # The bar is off the screen while the writer prints.
        with tqdm.external_write_mode(sys.stderr) if is_terminal else nullcontext():
            if isinstance(outcome, Failed):
                tell(f"error: {outcome.error}")
            yield outcome
